// A sortable table that makes only as many rows as are asked for.
import { make } from './dom.js';
import { amount } from './format.js';

const PAGE_ROWS = 50;

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {string} [kind] the class of a column of words; numbers have none
 * @property {(row: Row) => number | string} key to sort by
 * @property {(row: Row) => HTMLTableCellElement} [cell] by default, the key
 */

/** @template Row */
export class Table {
  /**
   * @param {HTMLElement} holder
   * @param {number} sorted the column to sort by at first
   * @param {(row: Row) => void} [onChoose]
   */
  constructor(holder, sorted, onChoose) {
    this.holder = holder;
    this.sorted = sorted;
    this.onChoose = onChoose;
    this.reversed = false;
    this.limit = PAGE_ROWS;
    /** @type {Column<Row>[]} */
    this.columns = [];
    /** @type {Row[]} */
    this.rows = [];
    /** @type {(row: Row) => boolean} */
    this.isCurrent = () => false;
  }

  /**
   * @param {Column<Row>[]} columns
   * @param {Row[]} rows
   */
  show(columns, rows) {
    this.columns = columns;
    const { key, kind } = columns[this.sorted];
    const sign = Boolean(kind) === this.reversed ? -1 : 1;
    this.rows = rows
      .map((row) => ({ row, value: key(row) }))
      .sort((a, b) => sign * (Number(a.value > b.value) - Number(a.value < b.value)))
      .map(({ row }) => row);
    this.draw();
  }

  /** Whatever had the focus keeps its place among the things that can. */
  draw() {
    const stops = () => [...this.holder.querySelectorAll('button, [tabindex]')];
    const focused = stops().findIndex((stop) => stop === document.activeElement);
    const head = make('tr', '', ...this.columns.map((_, index) => this.heading(index)));
    const lines = this.rows.slice(0, this.limit).map((row, index) => this.line(row, index));
    const table = make('table', '', make('thead', '', head), make('tbody', '', ...lines));
    const { scrollTop } = this.holder;
    this.holder.replaceChildren(table, this.rows.length > this.limit ? this.moreButton() : '');
    this.holder.scrollTop = scrollTop;
    const stop = stops()[Math.min(focused, stops().length - 1)];
    if (stop instanceof HTMLElement) stop.focus({ preventScroll: true });
  }

  moreButton() {
    const button = make('button', 'more', `${amount(this.rows.length - this.limit, '')} more`);
    button.onclick = () => {
      this.limit *= 3;
      this.draw();
    };
    return button;
  }

  /** @param {number} index */
  heading(index) {
    const { title, kind } = this.columns[index];
    const button = make('button', '', title);
    const cell = make('th', kind ?? '', button);
    if (index === this.sorted) {
      cell.ariaSort = Boolean(kind) === this.reversed ? 'descending' : 'ascending';
    }
    button.onclick = () => {
      this.reversed = index === this.sorted && !this.reversed;
      this.sorted = index;
      this.show(this.columns, this.rows);
    };
    return cell;
  }

  /**
   * @param {Row} row
   * @param {number} index
   */
  line(row, index) {
    const cells = this.columns.map(
      ({ cell, key, kind }) => cell?.(row) ?? make('td', kind ?? '', String(key(row))),
    );
    const line = make('tr', '', ...cells);
    if (!this.onChoose) return line;
    line.tabIndex = index ? -1 : 0;
    line.ariaCurrent = String(this.isCurrent(row));
    line.onclick = () => this.onChoose?.(row);
    line.onkeydown = (event) => {
      const next = { ArrowDown: line.nextSibling, ArrowUp: line.previousSibling }[event.key];
      if (next instanceof HTMLElement) next.focus();
      else if (event.key === 'Enter') line.click();
      else return;
      event.preventDefault();
    };
    return line;
  }
}
