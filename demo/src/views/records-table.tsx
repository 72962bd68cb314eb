import type { FieldInfo, FieldValue, Hit, SearchResult } from 'crosstally';
import type { Reading } from '../state/counts.js';
import { usePortal } from '../state/portal.js';
import { formatValue } from '../words/figures.js';
import { boundLabel, isInstant, toNumber } from '../words/ranges.js';
import { dotted } from '../words/text.js';
import { Icon, Scroller } from './parts.js';

function valueText(value: FieldValue | null, { type }: FieldInfo): string {
  if (value === null) return '–';
  if (type === 'number' && typeof value === 'number') return formatValue(value);
  const instant = type === 'date' && typeof value !== 'boolean' ? toNumber(value, true) : NaN;
  return isInstant(instant) ? boundLabel(instant, true) : String(value);
}

const alignment = ({ type }: FieldInfo) => (type === 'number' ? 'number' : undefined);

function Heading({ field }: { field: FieldInfo }) {
  const { address, catalogue, remapped } = usePortal();
  const { name, type, conflicts } = field;
  // A node whose values differ from the others' cannot sort them, and its records would drop out.
  const canSort = type !== 'text' && !conflicts && !remapped.has(dotted(name));
  const { sort } = address.choices.value;
  const order = sort === name ? 'ascending' : sort === `-${name}` ? 'descending' : undefined;
  const next = order ? { ascending: `-${name}`, descending: '' }[order] : name;
  return (
    <th scope="col" class={alignment(field)} aria-sort={order}>
      {!canSort ? (
        catalogue.labelOf(name)
      ) : (
        <button type="button" class="quiet" onClick={() => address.go({ sort: next })}>
          {catalogue.labelOf(name)}
          {order && <Icon name={order === 'ascending' ? 'up' : 'down'} />}
        </button>
      )}
    </th>
  );
}

function Row({ hit: { nodeId, fields }, columns }: { hit: Hit; columns: FieldInfo[] }) {
  const { colourOf, nameOf } = usePortal();
  return (
    <tr>
      <th scope="row">
        <span class="swatch" style={{ background: colourOf(nodeId) }} />
        {nameOf(nodeId)}
      </th>
      {columns.map((field) => {
        const values = [(Object.hasOwn(fields, field.name) ? fields[field.name] : []) ?? []].flat();
        return (
          <td key={field.name} class={alignment(field)}>
            {values.map((value) => valueText(value, field)).join('; ') || '–'}
          </td>
        );
      })}
    </tr>
  );
}

interface RecordsTableProps {
  reading: Reading<SearchResult>;
  columns: FieldInfo[];
}

export const RecordsTable = ({ reading, columns }: RecordsTableProps) => (
  <Scroller label="Table of records">
    <table>
      <thead>
        <tr>
          <th scope="col">Node</th>
          {columns.map((field) => (
            <Heading key={field.name} field={field} />
          ))}
        </tr>
      </thead>
      <tbody inert={!reading.isKnown}>
        {reading.result?.hits.map((hit, i) => (
          <Row key={i} hit={hit} columns={columns} />
        ))}
      </tbody>
    </table>
  </Scroller>
);
