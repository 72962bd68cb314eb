// One field's groups against another's.
import type { AggregationOptions, FieldInfo, QueryResult } from 'crosstally';
import { narrowed } from '../filters/selection.js';
import type { Choices } from '../state/address.js';
import type { Catalogue } from '../state/catalogue.js';
import { bucketCount, boundedBy, totalCount } from '../words/figures.js';
import { countIn, cutNote, groupsOf, innerOptions, outerOptions, type Group } from './groups.js';
import type { Table, TableCell } from './table.js';

interface Axes {
  rows: FieldInfo;
  columns: FieldInfo;
}

export function crossAxes(choices: Choices, catalogue: Catalogue): Axes | undefined {
  const [first, second = first] = catalogue.likelyGroups.value;
  const rows = choices.rows ? catalogue.findCountable(choices.rows) : first;
  const columns = choices.columns ? catalogue.findCountable(choices.columns) : second;
  return rows && columns && { rows, columns };
}

const namesFor = ({ rows, columns }: Axes) => ({
  body: JSON.stringify([rows.name, 'by', columns.name]),
  foot: JSON.stringify([columns.name, 'totals']),
});

export function crossAggregations(axes: Axes): Record<string, AggregationOptions> {
  const { body, foot } = namesFor(axes);
  const cells = innerOptions(axes.columns);
  return { [body]: outerOptions(axes.rows, { cells }), [foot]: cells };
}

export function crossTable(
  result: QueryResult,
  axes: Axes,
  percent: Choices['percent'],
  { labelOf }: Catalogue,
): Table | undefined {
  const { body, foot } = namesFor(axes);
  const totals = result.aggregations[foot];
  if (!result.aggregations[body] || !totals) return undefined;
  const rows = groupsOf(axes.rows, result.aggregations[body]);
  const columns = groupsOf(axes.columns, totals);
  const total = totalCount(result);
  const countOf = (group?: Group) => (group ? bucketCount(group.bucket) : total);

  /** Without a row or a column, the cell is in the margin. */
  function cellAt(row?: Group, column?: Group): TableCell {
    const inner = row?.bucket.aggregations?.cells;
    const isAligned =
      !inner?.histogram?.buckets.length || inner.histogram.interval === totals?.histogram?.interval;
    const crossed = column && isAligned ? countIn(inner, column.key) : undefined;
    return {
      count: row && column ? boundedBy(crossed, countOf(column)) : countOf(row ?? column),
      whole: percent ? countOf(percent === 'row' ? row : column) : undefined,
      filters: narrowed(row?.filters ?? null, column?.filters ?? null),
    };
  }

  const weightOf = ({ count, whole }: TableCell) =>
    (count?.least ?? 0) / Math.max(1, whole?.least ?? 1);
  const grid = rows.groups.map((row) => columns.groups.map((column) => cellAt(row, column)));
  const heaviest = Math.max(...grid.flat().map(weightOf));
  for (const cell of grid.flat()) cell.shade = heaviest > 0 ? weightOf(cell) / heaviest : 0;

  const [rowLabel, columnLabel] = [labelOf(axes.rows.name), labelOf(axes.columns.name)];
  return {
    title: `${rowLabel} by ${columnLabel}`,
    corner: rowLabel,
    aggregations: [body, foot],
    columns: [...columns.groups.map(({ label }) => label), 'Total'],
    rows: [
      ...rows.groups.map((row, i) => ({
        label: row.label,
        cells: [...(grid[i] ?? []), cellAt(row)],
      })),
      {
        label: 'Total',
        isTotal: true,
        cells: [...columns.groups.map((column) => cellAt(undefined, column)), cellAt()],
      },
    ],
    notes: [
      ...(percent ? [`Percentages are of each ${percent}’s total.`] : []),
      ...(rows.isCut ? [cutNote(rowLabel)] : []),
      ...(columns.isCut ? [cutNote(columnLabel)] : []),
    ],
  };
}
