// Each thread's counters; in a diff, each counter's change.
import { byId, make } from './dom.js';
import { amount, changeText } from './format.js';
import { changeCell } from './functions.js';
import { Table } from './table.js';
/** @import { Count, Counter, CounterChange, Thread } from './data.js' */
/** @import { Column } from './table.js' */

// Below this, a row that is no real thread holds only the kernel's bookkeeping.
const LEAST_SHARE = 0.01;

/**
 * @param {Count} count
 * @param {string} unit
 */
function countCell(count, unit) {
  if (typeof count === 'number') return make('td', '', amount(count, unit));
  const cell = make('td', 'faint', 'not counted');
  cell.title = count ?? '';
  return cell;
}

/**
 * @param {string} title
 * @param {string} unit
 * @param {(row: number) => Count} count
 * @returns {Column<number>}
 */
export function countColumn(title, unit, count) {
  return {
    title,
    key: (row) => (typeof count(row) === 'number' ? Number(count(row)) : -1),
    cell: (row) => countCell(count(row), unit),
  };
}

/** @param {[name: string, remark: string][]} remarks those that are the same share a line */
function showRemarks(remarks) {
  /** @type {Map<string, string[]>} */
  const names = new Map();
  for (const [name, remark] of remarks) names.set(remark, [...(names.get(remark) ?? []), name]);
  names.delete('');
  byId('remarks').replaceChildren(
    ...[...names].map(([remark, list]) => make('li', '', `${list.join(', ')}: ${remark}`)),
  );
}

/** @param {Counter} counter */
function remarkOn({ total, missing, running }) {
  if (typeof total !== 'number') return `not counted: ${total}`;
  if (missing) return `the total leaves out ${amount(missing, '')} of the threads`;
  return running < 0.9995 ? `scaled up from ${(100 * running).toFixed(1)}% of the time` : '';
}

/**
 * @param {Counter[]} counters
 * @param {Thread[]} threads
 * @param {Set<number>} chosen
 * @param {(thread: number) => void} onChoose
 */
export function showThreadCounters(counters, threads, chosen, onChoose) {
  const sum = { name: 'Total', command: '', pid: 0, tid: 0, counts: counters.map((c) => c.total) };
  const threadAt = (/** @type {number} */ row) => threads[row] ?? sum;
  /** @type {Column<number>[]} */
  const columns = [
    { title: 'Thread', kind: 'words', key: (row) => threadAt(row).name },
    { title: 'Tid', key: (row) => threadAt(row).tid || '' },
    { title: 'Command', kind: 'words', key: (row) => threadAt(row).command },
    { title: 'Pid', key: (row) => threadAt(row).pid || '' },
  ];
  const first = columns.length;
  counters.forEach(({ name, unit, total }, index) => {
    if (typeof total !== 'number') return;
    columns.push(countColumn(name, unit, (row) => threadAt(row).counts[index]));
  });
  const table = new Table(byId('counters'), columns.length > first ? first : 0, onChoose);
  const large = (/** @type {Count} */ count, /** @type {number} */ index) =>
    Number(count) > Number(counters[index].total) * LEAST_SHARE;
  const counts = (/** @type {Thread} */ thread) => thread.tid || thread.counts.some(large);
  table.isCurrent = (row) => chosen.has(row);
  table.show(columns, [-1, ...[...threads.keys()].filter((row) => counts(threads[row]))]);
  showRemarks(counters.map((counter) => [counter.name, remarkOn(counter)]));
  return table;
}

/** @param {CounterChange[]} changes */
export function showCounterChanges(changes) {
  const difference = (/** @type {CounterChange} */ row) => Number(row.after) - Number(row.before);
  /** @type {(side: 'before' | 'after', title: string) => Column<CounterChange>} */
  const sideColumn = (side, title) => ({
    title,
    key: (row) => Number(row[side]),
    cell: (row) => countCell(row[side], row.unit),
  });
  /** @type {Column<CounterChange>[]} */
  const columns = [
    { title: 'Counter', kind: 'words', key: (row) => row.name },
    sideColumn('before', 'Before'),
    sideColumn('after', 'After'),
    {
      title: 'Change',
      key: (row) => difference(row) / (row.before || 1),
      cell: (row) => {
        const text = changeText(Number(row.before), Number(row.after), row.unit);
        return changeCell(text, difference(row), Boolean(row.beyond_noise));
      },
    },
  ];
  new Table(byId('counters'), 0).show(columns, changes.filter(({ reason }) => !reason));
  showRemarks(changes.map(({ name, reason }) => [name, reason ? `not compared: ${reason}` : '']));
}
