// The table of functions, and the callers and callees of the chosen one.
import { byId, make } from './dom.js';
import { amount, changeText, percent } from './format.js';
import { functionName, moduleText } from './data.js';
import { beyondNoise, neighbours } from './weights.js';
import { swatch } from './colours.js';
import { Table } from './table.js';
/** @import { Palette } from './colours.js' */
/** @import { Column } from './table.js' */
/** @import { View } from './weights.js' */

/**
 * @param {string} text
 * @param {number} difference
 * @param {boolean} real
 */
export function changeCell(text, difference, real) {
  const cell = make('td', !real ? 'faint' : difference > 0 ? 'worse' : 'better', text);
  if (!real && difference) cell.prepend('~ ');
  cell.title = real ? '' : 'within noise';
  return cell;
}

/**
 * @param {string} title
 * @param {Float64Array} weights
 * @param {string} unit
 * @returns {Column<number>}
 */
function amountColumn(title, weights, unit) {
  return {
    title,
    key: (func) => weights[func],
    cell: (func) => make('td', '', amount(weights[func], unit)),
  };
}

/**
 * @param {string} title
 * @param {Float64Array} weights
 * @param {number} whole
 * @returns {Column<number>}
 */
function shareColumn(title, weights, whole) {
  const cell = (/** @type {number} */ func) => {
    const element = make('td', 'share', percent(weights[func], whole));
    element.style.setProperty('--share', percent(weights[func], whole));
    return element;
  };
  return { title, key: (func) => weights[func], cell };
}

/**
 * Sorts by size either way, with what is within noise last.
 * @param {string} title
 * @param {View} view
 * @param {Float64Array} before
 * @param {Float64Array} after
 * @returns {Column<number>}
 */
function changeColumn(title, { event }, before, after) {
  const real = (/** @type {number} */ func) => beyondNoise(event, before[func], after[func]);
  return {
    title,
    key: (func) => {
      const size = Math.abs(after[func] - before[func]);
      return real(func) ? size : -1 / size;
    },
    cell: (func) => {
      const text = changeText(before[func], after[func], event.unit);
      return changeCell(text, after[func] - before[func], real(func));
    },
  };
}

export class Functions {
  /**
   * @param {View} view
   * @param {Palette} palette
   */
  constructor(view, palette) {
    const choose = (/** @type {number} */ func) => this.choose(func);
    this.view = view;
    this.palette = palette;
    this.chosen = -1;
    this.table = new Table(byId('functions'), 0, choose);
    this.table.isCurrent = (func) => func === this.chosen;
    this.sides = {
      callers: new Table(byId('callers'), 0, choose),
      callees: new Table(byId('callees'), 0, choose),
    };
  }

  /**
   * @param {View} view
   * @param {?Uint8Array} matches
   */
  show(view, matches) {
    const { now, before } = (this.view = view);
    const weighs = (/** @type {number} */ func) => now.funcTotal[func] || before?.funcTotal[func];
    const rows = [...now.funcTotal.keys()].filter((func) => weighs(func) && (matches?.[func] ?? 1));
    // Rows that tie in the table's own order keep this one.
    rows.sort((a, b) => now.funcTotal[b] - now.funcTotal[a]);
    this.table.show([...this.weightColumns(), ...this.nameColumns('Function')], rows);
    this.choose(rows.includes(this.chosen) ? this.chosen : (this.table.rows[0] ?? -1));
  }

  weightColumns() {
    const { now, before, event, whole } = this.view;
    if (before) {
      return [
        changeColumn('Change in self', this.view, before.funcSelf, now.funcSelf),
        amountColumn('Before', before.funcSelf, event.unit),
        amountColumn('After', now.funcSelf, event.unit),
        changeColumn('Change in total', this.view, before.funcTotal, now.funcTotal),
      ];
    }
    return [
      shareColumn('Self', now.funcSelf, whole),
      shareColumn('Total', now.funcTotal, whole),
      amountColumn(event.unit ? 'Self time' : 'Self count', now.funcSelf, event.unit),
      amountColumn('Samples', now.funcSamples, ''),
    ];
  }

  /**
   * @param {string} title
   * @returns {Column<number>[]}
   */
  nameColumns(title) {
    const { facts } = this.view.profile;
    const cell = (/** @type {number} */ func) => {
      const element = make('td', 'name', functionName(facts, func));
      if (!facts.changes) element.prepend(swatch(this.palette.ofFunction(func)));
      element.title = functionName(facts, func);
      return element;
    };
    return [
      { title, kind: 'name', key: (func) => functionName(facts, func), cell },
      { title: 'Module', kind: 'module', key: (func) => moduleText(facts, func) },
    ];
  }

  /** @param {number} chosen */
  choose(chosen) {
    const { profile, now, before, event } = this.view;
    const next = neighbours(profile.calls, now, chosen);
    const earlier = before && neighbours(profile.calls, before, chosen);
    this.chosen = chosen;
    this.table.draw();
    byId('chosen').textContent = chosen < 0 ? '' : functionName(profile.facts, chosen);
    for (const side of /** @type {const} */ (['callers', 'callees'])) {
      const weights = next[side];
      const first = earlier
        ? changeColumn('Change', this.view, earlier[side], weights)
        : shareColumn('Share', weights, now.funcTotal[chosen]);
      const [name] = this.nameColumns(side === 'callers' ? 'Called by' : 'Calls');
      this.sides[side].show(
        [first, amountColumn(earlier ? 'After' : 'Total', weights, event.unit), name],
        [...weights.keys()].filter((func) => weights[func] || earlier?.[side][func]),
      );
    }
  }
}
