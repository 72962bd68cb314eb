import type { Portal } from '../state/portal.js';
import type { Table, TableCell } from '../tables/table.js';
import { percentText } from '../words/figures.js';
import { countCell, saveCsv, type Cell } from './files.js';

/** Saves the table on show, and under it what it was counted under. */
export function exportTable({ settings }: Portal, table: Table, remarks: string[]): void {
  const { title, corner, columns, rows } = table;
  const hasSections = rows.some(({ section }) => section);
  const hasPercents = rows.some(({ cells }) => cells.some(({ whole }) => whole));
  const pair = (value: Cell, percent: Cell) => (hasPercents ? [value, percent] : [value]);
  const cellsOf = ({ count, whole, measure }: TableCell) =>
    pair(measure?.text ?? countCell(count), percentText(count, whole) ?? '');

  saveCsv('table', [
    [
      corner,
      ...(hasSections ? ['Value'] : []),
      ...columns.flatMap((name) => pair(name, `${name} %`)),
    ],
    ...rows.map(({ section, label, cells }) => [
      ...(hasSections ? [section ?? label, section ? label : ''] : [label]),
      ...cells.flatMap(cellsOf),
    ]),
    [],
    [`${settings.title}: ${title}`],
    ...[...remarks, location.href, ...(settings.credit ? [settings.credit.text] : [])].map(
      (line) => [line],
    ),
  ]);
}
