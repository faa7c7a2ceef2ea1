// The totals of the regions that the program marked.
import { byId, make } from './dom.js';
import { countColumn } from './counters.js';
import { Table } from './table.js';
/** @import { Counter, Region } from './data.js' */
/** @import { Column } from './table.js' */

/**
 * @param {Region[]} regions depth first
 * @param {Counter[]} counters
 */
export function showRegions(regions, counters) {
  /** @type {Column<number>[]} */
  const columns = [
    {
      title: 'Region',
      kind: 'words',
      key: (row) => row,
      cell: (row) => {
        const { path, open } = regions[row];
        return make('td', 'words', path, open ? make('span', 'faint', ' (still open)') : '');
      },
    },
    countColumn('Calls', '', (row) => regions[row].calls),
    countColumn('Elapsed', 'ns', (row) => regions[row].elapsed),
    countColumn('Self', 'ns', (row) => regions[row].self),
    countColumn('Samples', '', (row) => regions[row].samples),
  ];
  counters.forEach(({ name, unit, total }, index) => {
    if (typeof total === 'number' && regions[0]?.counts[index] !== null) {
      columns.push(countColumn(name, unit, (row) => regions[row].counts[index]));
    }
  });
  byId('regions-section').hidden = !regions.length;
  new Table(byId('regions'), 0).show(columns, [...regions.keys()]);
}
