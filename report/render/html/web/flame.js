// The flame graph, root at the top. Only the rows in view are painted.
import { byId, freshContext, showTip, styleValue } from './dom.js';
import { amount, changeText, percent } from './format.js';
import { functionName, moduleText } from './data.js';
import { beyondNoise } from './weights.js';
import { rootBox } from './boxes.js';
import { shade } from './colours.js';
/** @import { Box } from './boxes.js' */
/** @import { Palette } from './colours.js' */
/** @import { View } from './weights.js' */

const ROW_HEIGHT = 18;
const NARROWEST_BOX = 1;
const NARROWEST_LABEL = 30;
const MATCH_HUE = 325;

/** @typedef {{box: Box, x: number, width: number}} Placed */

export class Flame {
  /**
   * @param {View} view
   * @param {Palette} palette
   * @param {(func: number) => void} onChoose
   */
  constructor(view, palette, onChoose) {
    this.view = view;
    this.palette = palette;
    this.onChoose = onChoose;
    this.canvas = /** @type {HTMLCanvasElement} */ (byId('flame'));
    this.scroller = byId('flame-scroll');
    this.inverted = false;
    /** @type {'now' | 'before'} which side of a diff gives the widths */
    this.side = 'now';
    /** @type {?Uint8Array} for each function, whether the search finds it */
    this.matches = null;
    this.zoomed = this.cursor = rootBox(view, false);
    /** @type {Placed[][]} by depth, from left to right */
    this.rows = [];

    this.scroller.onscroll = () => this.paint();
    this.scroller.onfocus = this.scroller.onblur = () => this.paint();
    this.scroller.onkeydown = (event) => this.takeKey(event);
    this.canvas.onclick = (event) => this.choose(this.boxAt(event));
    this.canvas.onmousemove = (event) => showTip(event, this.describe(this.boxAt(event)));
    this.canvas.onmouseleave = (event) => showTip(event, []);
  }

  /**
   * Keeps the zoom, where the new tree has the same path.
   * @param {View} view
   * @param {boolean} inverted
   */
  show(view, inverted) {
    const root = rootBox(view, inverted);
    const zoomed = inverted === this.inverted ? this.zoomed.findIn(root) : root;
    this.view = view;
    this.inverted = inverted;
    this.zoom(zoomed);
  }

  /** @param {Box} box */
  zoom(box) {
    while (box.parent && !box[this.side]) box = box.parent;
    this.zoomed = this.cursor = box;
    const name = functionName(this.view.profile.facts, box.func);
    byId('zoom').textContent = box.parent ? `zoomed to ${name}` : '';
    this.layOut();
  }

  /** @param {Box} [box] */
  choose(box) {
    if (!box) return;
    this.zoom(box);
    if (box.parent) this.onChoose(box.func);
  }

  layOut() {
    const width = this.scroller.clientWidth;
    const scale = width / this.zoomed[this.side];
    this.rows = this.zoomed.path().map((box) => [{ box, x: 0, width }]);
    for (let above = this.rows[this.zoomed.depth]; ; ) {
      /** @type {Placed[]} */
      const row = [];
      for (const parent of above) {
        let { x } = parent;
        for (const box of parent.box.children) {
          const own = box[this.side] * scale;
          if (own >= NARROWEST_BOX) row.push({ box, x, width: own });
          x += own;
        }
      }
      if (!row.length) break;
      this.rows.push((above = row));
    }
    byId('flame-extent').style.height = `${this.rows.length * ROW_HEIGHT}px`;
    // A scroll bar has come or gone.
    if (this.scroller.clientWidth !== width) this.rescale(this.scroller.clientWidth / width);
    this.paint();
  }

  /** @param {number} factor */
  rescale(factor) {
    for (const placed of this.rows.flat()) {
      placed.x *= factor;
      placed.width *= factor;
    }
  }

  paint() {
    const { scrollTop, clientHeight } = this.scroller;
    const context = freshContext(this.canvas, clientHeight);
    const ink = styleValue('--ink');
    const first = Math.floor(scrollTop / ROW_HEIGHT);
    for (const row of this.rows.slice(first, first + clientHeight / ROW_HEIGHT + 2)) {
      for (const placed of row) {
        this.paintBox(context, placed, placed.box.depth * ROW_HEIGHT - scrollTop, ink);
      }
    }
    byId('pointed').textContent = this.describe(this.cursor).filter(Boolean).join('  ·  ');
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Placed} placed
   * @param {number} y
   * @param {string} ink
   */
  paintBox(context, { box, x, width }, y, ink) {
    const matched = this.matches?.[box.func];
    context.globalAlpha = box.depth < this.zoomed.depth || (this.matches && !matched) ? 0.5 : 1;
    context.fillStyle = matched ? shade(MATCH_HUE, 1.2) : this.palette.ofBox(this.view, box);
    context.beginPath();
    context.roundRect(x, y, width - Math.min(1, width / 4), ROW_HEIGHT - 1, width > 6 ? 2 : 0);
    context.fill();
    context.fillStyle = context.strokeStyle = ink;
    if (box === this.cursor && this.scroller.matches(':focus-visible')) {
      context.strokeRect(x + 0.5, y + 0.5, width - 2, ROW_HEIGHT - 2);
    }
    if (width < NARROWEST_LABEL) return;
    const name = functionName(this.view.profile.facts, box.func);
    context.fillText(shortened(context, name, width - 9), x + 4, y + ROW_HEIGHT / 2);
  }

  /** @param {MouseEvent} event */
  boxAt({ offsetX, offsetY }) {
    const row = this.rows[Math.floor((offsetY + this.scroller.scrollTop) / ROW_HEIGHT)];
    return row?.find(({ x, width }) => offsetX >= x && offsetX < x + width)?.box;
  }

  /** @param {Box} [box] */
  describe(box) {
    if (!box) return [];
    const { profile, event, before, whole } = this.view;
    const lines = [functionName(profile.facts, box.func), moduleText(profile.facts, box.func)];
    const now = amount(box.now, event.unit);
    if (before) {
      const noise = beyondNoise(event, box.before, box.now) ? '' : ', within noise';
      const change = changeText(box.before, box.now, event.unit) + noise;
      return [...lines, `${amount(box.before, event.unit)} before, ${now} after`, change];
    }
    lines.push(`${now} of ${event.name} (${percent(box.now, whole)})`);
    if (this.inverted || !box.parent) return lines;
    return [...lines, `self ${amount(this.view.now.self[box.calls[0]], event.unit)}`];
  }

  /** @param {KeyboardEvent} event */
  takeKey(event) {
    const { cursor } = this;
    const row = this.rows[cursor.depth] ?? [];
    const index = row.findIndex(({ box }) => box === cursor);
    /** @type {Record<string, () => void>} */
    const actions = {
      ArrowLeft: () => this.moveTo(row[index - 1]?.box),
      ArrowRight: () => this.moveTo(row[index + 1]?.box),
      ArrowUp: () => this.moveTo(cursor.parent),
      ArrowDown: () =>
        this.moveTo(this.rows[cursor.depth + 1]?.find(({ box }) => box.parent === cursor)?.box),
      Enter: () => this.choose(cursor),
      Backspace: () => this.zoom(this.zoomed.parent ?? this.zoomed),
      Escape: () => this.zoom(this.zoomed.path()[0]),
    };
    if (!Object.hasOwn(actions, event.key) || event.altKey || event.metaKey) return;
    actions[event.key]();
    event.preventDefault();
  }

  /** @param {?Box} [box] */
  moveTo(box) {
    if (!box) return;
    const { scrollTop, clientHeight } = this.scroller;
    const top = box.depth * ROW_HEIGHT;
    this.cursor = box;
    this.scroller.scrollTop = Math.max(Math.min(scrollTop, top), top + ROW_HEIGHT - clientHeight);
    this.paint();
  }
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {string} name
 * @param {number} room
 */
function shortened(context, name, room) {
  let text = name.slice(0, room / 2);
  for (let length = text.length; length > 0; ) {
    const { width } = context.measureText(text);
    if (width <= room) break;
    length = Math.min(length - 1, Math.floor((length * room) / width));
    text = `${name.slice(0, length)}…`;
  }
  return text;
}
