import { usePortal } from '../state/portal.js';
import { crossAxes, crossTable } from '../tables/cross-table.js';
import { filterLine } from '../words/provenance.js';
import { FieldOptions, Segments, Select } from './pickers.js';
import { NoTable, ResultTable } from './result-table.js';

const percents = [
  { value: '', label: 'None' },
  { value: 'row', label: 'Of rows' },
  { value: 'column', label: 'Of columns' },
] as const;

export function CrossTable() {
  const portal = usePortal();
  const { address, catalogue, counts } = portal;
  const choices = address.choices.value;
  const axes = crossAxes(choices, catalogue);
  const { result } = counts.value;
  const table = axes && result && crossTable(result, axes, choices.percent, catalogue);
  const chosen = { rows: axes?.rows.name ?? '', columns: axes?.columns.name ?? '' };
  const options = <FieldOptions fields={catalogue.countable.value} />;
  return (
    <section class="card" aria-label="Cross-table">
      <div class="card-head">
        <h2>Cross-table</h2>
        <p class="muted">Click a cell to filter.</p>
      </div>
      <div class="controls">
        <Select
          label="Rows"
          value={chosen.rows}
          onChange={(rows) => address.go({ ...chosen, rows })}
        >
          {options}
        </Select>
        <Select
          label="Columns"
          value={chosen.columns}
          onChange={(columns) => address.go({ ...chosen, columns })}
        >
          {options}
        </Select>
        <button
          type="button"
          onClick={() => address.go({ rows: chosen.columns, columns: chosen.rows })}
        >
          Swap
        </button>
        <Segments
          label="Percentages"
          value={choices.percent}
          options={[...percents]}
          onChange={(percent) => address.go({ ...chosen, percent })}
        />
      </div>
      {table ? (
        <ResultTable table={table} readings={[counts.value]} definitions={[filterLine(portal)]} />
      ) : (
        <NoTable />
      )}
    </section>
  );
}
