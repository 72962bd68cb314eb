import type { QueryResult } from 'crosstally';
import { exportTable } from '../export/table.js';
import { narrowed } from '../filters/selection.js';
import type { Reading } from '../state/counts.js';
import { usePortal } from '../state/portal.js';
import type { Table, TableCell } from '../tables/table.js';
import { provenance } from '../words/provenance.js';
import { Figure, Icon, Percent, Scroller } from './parts.js';

function Figures({
  cell: { count, whole, measure },
  isCounting,
}: {
  cell: TableCell;
  isCounting: boolean;
}) {
  if (measure) {
    return (
      <span class={`figure measure ${measure.isExact ? 'exact' : 'inexact'}`}>
        {measure.text
          .split(/ (?=\()|(?<=,) /)
          .map((part, i) => [i > 0 && ' ', <span key={i}>{part}</span>])}
      </span>
    );
  }
  if (!count && !isCounting) return <span class="figure inexact">unknown</span>;
  return (
    <>
      <Figure count={count} /> <Percent part={count} whole={whole} inBrackets />
    </>
  );
}

function Cell({
  cell,
  place,
  isCounting,
}: {
  cell: TableCell;
  place: string;
  isCounting: boolean;
}) {
  const { address, filters } = usePortal();
  const figures = <Figures cell={cell} isCounting={isCounting} />;
  const { filters: own, shade = 0 } = cell;
  return (
    <td class={shade > 0 ? 'number shaded' : 'number'} style={{ '--shade': shade }}>
      {own ? (
        <button
          type="button"
          title={`Filter to ${place}`}
          // The second click of a double click would land in the next table.
          onClick={({ detail }) =>
            detail < 2 && address.go({ filters: narrowed(filters.value, own) })
          }
        >
          {figures}
        </button>
      ) : (
        figures
      )}
    </td>
  );
}

interface ResultTableProps {
  table: Table;
  /** The calls that it is made of. */
  readings: Reading<QueryResult>[];
  /** The filter or the cohorts, in words. */
  definitions: string[];
}

export function ResultTable({ table, readings, definitions }: ResultTableProps) {
  const portal = usePortal();
  const isKnown = readings.some((reading) => reading.isKnown);
  const isCounting = readings.some(({ loading }) => loading);
  const results = readings.flatMap(({ result, isKnown }) => (isKnown && result ? result : []));
  const remarks = [
    ...table.notes,
    ...definitions,
    ...provenance(portal, results, table.aggregations),
  ];
  const canExport = isKnown && !isCounting;
  return (
    <div class="result" aria-busy={isCounting}>
      <div class="card-head">
        <h3>{table.title}</h3>
        <button
          type="button"
          aria-disabled={!canExport}
          onClick={() => canExport && exportTable(portal, table, remarks)}
        >
          <Icon name="download" /> Export table
        </button>
      </div>
      <Scroller label={table.title}>
        <table>
          <thead>
            <tr>
              <th scope="col">{table.corner}</th>
              {table.columns.map((column, i) => (
                <th key={i} scope="col" class="number">
                  {column}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {table.rows.map(({ section, label, isTotal, cells }, row) => [
              section !== table.rows[row - 1]?.section && (
                <tr key={`section ${row}`} class="section">
                  <th scope="row">{section}</th>
                  <td colSpan={cells.length} />
                </tr>
              ),
              <tr key={row} class={isTotal ? 'totals' : section && 'in-section'}>
                <th scope="row">{label}</th>
                {cells.map((cell, i) => (
                  <Cell
                    key={i}
                    cell={isKnown ? cell : {}}
                    place={`${label}, ${table.columns[i] ?? ''}`}
                    isCounting={isCounting}
                  />
                ))}
              </tr>,
            ])}
          </tbody>
        </table>
      </Scroller>
      <p class="notes">{remarks.join(' ')}</p>
    </div>
  );
}

/** Stands where a table is not there yet, or cannot be. */
export function NoTable() {
  const { counts, catalogue } = usePortal();
  const isCounting = counts.value.loading || catalogue.loading.value;
  return (
    <p class="empty">
      {isCounting ? 'Counting…' : 'Nothing was counted. Choose fields that the nodes have.'}
    </p>
  );
}
