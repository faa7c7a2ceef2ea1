// Builds elements. Text only ever goes in as text nodes.

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {...(Node | string)} children
 */
export function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

/**
 * @param {HTMLElement} button
 * @param {boolean} pressed
 */
export function press(button, pressed) {
  button.setAttribute('aria-pressed', String(pressed));
}

/** @param {string} name a variable of the style sheet */
export function styleValue(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(name);
}

/**
 * Clears a canvas, gives it a height, and makes it as sharp as the screen.
 * @param {HTMLCanvasElement} canvas
 * @param {number} height
 */
export function freshContext(canvas, height) {
  canvas.style.height = `${height}px`;
  canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
  context.scale(devicePixelRatio, devicePixelRatio);
  context.textBaseline = 'middle';
  context.font = `11px ${getComputedStyle(canvas).fontFamily}`;
  return context;
}

/**
 * Shows lines beside the pointer, or nothing if there are none.
 * @param {MouseEvent} event
 * @param {string[]} lines
 */
export function showTip(event, lines) {
  const tip = byId('tip');
  const margin = 14;
  tip.hidden = !lines.length;
  tip.replaceChildren(...lines.map((line, i) => make('div', i === 1 ? 'faint' : '', line)));
  tip.style.left = '0';
  const below = event.clientY + margin + tip.offsetHeight < innerHeight;
  tip.style.top = `${event.clientY + (below ? margin : -margin - tip.offsetHeight)}px`;
  tip.style.left = `${Math.min(event.clientX + margin, innerWidth - tip.offsetWidth - margin)}px`;
}
