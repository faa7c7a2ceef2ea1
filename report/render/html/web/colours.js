// A hue for each module; in a diff, red for more and blue for less.
import { make } from './dom.js';
import { beyondNoise } from './weights.js';
/** @import { View } from './weights.js' */

const KERNEL_HUE = 250;
const MODULE_HUES = [55, 175, 15, 130, 295, 210, 90];
const WORSE_HUE = 25;
const BETTER_HUE = 250;
const LEGEND_MODULES = 5;

/**
 * @param {?number} hue null for grey
 * @param {number} strength from 0 to 1
 */
export function shade(hue, strength) {
  const dark = document.documentElement.dataset.theme === 'dark';
  if (hue === null) return dark ? 'oklch(0.34 0.012 260)' : 'oklch(0.92 0.006 260)';
  const lightness = dark ? 0.37 + 0.16 * strength : 0.91 - 0.14 * strength;
  return `oklch(${lightness} ${0.04 + (dark ? 0.07 : 0.09) * strength} ${hue})`;
}

export class Palette {
  /**
   * The heaviest modules get the most distinct hues, and keep them whatever is selected later.
   * @param {View} view
   */
  constructor({ profile: { facts }, now }) {
    const weights = facts.modules.map(() => 0);
    facts.functions.forEach(([, module], func) => (weights[module] += now.funcSelf[func]));
    this.facts = facts;
    this.ranked = [...weights.keys()].sort((a, b) => weights[b] - weights[a]);
    /** @type {(?number)[]} */
    this.hues = [];
    let taken = 0;
    for (const module of this.ranked) {
      const { kind } = facts.modules[module];
      if (kind === 'code') this.hues[module] = MODULE_HUES[taken++] ?? (taken * 137) % 360;
      else this.hues[module] = kind === 'kernel' ? KERNEL_HUE : null;
    }
  }

  /** Neighbours in one module differ a little. @param {number} func */
  ofFunction(func) {
    if (func < 0) return shade(null, 0);
    const [, module, inlined] = this.facts.functions[func];
    return shade(this.hues[module], inlined ? 0.15 : 0.4 + ((func * 0.618) % 1) * 0.4);
  }

  /**
   * @param {View} view
   * @param {{func: number, now: number, before: number}} box
   */
  ofBox(view, { func, now, before }) {
    if (!view.before) return this.ofFunction(func);
    if (!beyondNoise(view.event, before, now)) return shade(null, 0);
    const strength = Math.min(1, (1.8 * Math.abs(now - before)) / Math.max(now, before));
    return shade(now > before ? WORSE_HUE : BETTER_HUE, strength);
  }

  legend() {
    /** @type {[label: string, hue: ?number][]} */
    const keys = this.facts.changes
      ? [['more', WORSE_HUE], ['less', BETTER_HUE], ['within noise', null]]
      : this.ranked
          .filter((module) => this.hues[module] !== null)
          .slice(0, LEGEND_MODULES)
          .map((module) => [this.facts.modules[module].name, this.hues[module]]);
    return keys.map(([label, hue]) => make('li', '', swatch(shade(hue, 0.7)), label));
  }
}

/** @param {string} colour */
export function swatch(colour) {
  const element = make('span', 'swatch');
  element.style.background = colour;
  return element;
}
