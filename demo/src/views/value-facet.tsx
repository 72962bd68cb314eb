import { clearField, createQueryStore, selectedKeys, toggleBucket } from 'crosstally';
import type { Bucket, FieldInfo, Sqon } from 'crosstally';
import { useState } from 'preact/hooks';
import { topValues } from '../state/counts.js';
import { usePortal, type Part } from '../state/portal.js';
import { useStore } from '../state/use-store.js';
import { formatNumber, type Certainty } from '../words/figures.js';
import { isSentinel, messageOf, noneFromSome, valueLabel } from '../words/text.js';
import { Failures, Figure, Notice, SearchBox, ShareBar } from './parts.js';

const typingPauseMs = 120;
const mostValues = 1000;

type Row = Bucket & { certainty: Certainty };

const rowsOf = ({ aggregation, certainty }: Part): Row[] =>
  (aggregation?.buckets ?? []).map((bucket) => ({ ...bucket, certainty }));

/** Ticked values that are not among those listed, with counts asked for apart. */
function useUnlisted(name: string, keys: string[], isSettled: boolean): Row[] {
  const { address, filters, partOf } = usePortal();
  // As for the listed values, a link's further clauses on this field are left out.
  const others = clearField(filters.value, name);
  const these: Sqon = { op: 'in', content: { fieldName: name, value: keys, literal: true } };
  const request = {
    ...address.scope.value,
    filters: { op: 'and', content: others ? [others, these] : [these] } satisfies Sqon,
    aggregations: { [name]: { byNode: true } },
    aggregations_filter_themselves: true,
  };
  const reading = useStore(createQueryStore, isSettled && keys.length > 0 ? request : undefined);
  const part: Part = reading ? partOf(reading, name) : { certainty: 'unknown' };
  const found = new Map(rowsOf(part).map((row) => [row.key, row]));
  return keys.map((key) => found.get(key) ?? { key, doc_count: 0, certainty: part.certainty });
}

export function ValueFacet({ field: { name } }: { field: FieldInfo }) {
  const { address, catalogue, counts, filters, partOf, nameOf } = usePortal();
  const [text, setText] = useState('');
  const [top, setTop] = useState(topValues);
  const contains = text.trim() || undefined;
  const scope = address.scope.value;

  // A search or a longer list is a request of its own, so the rest of the page stands still.
  const own = useStore(
    createQueryStore,
    scope && (contains || top > topValues)
      ? { ...scope, aggregations: { [name]: { top, contains, byNode: true } } }
      : undefined,
    contains ? typingPauseMs : 0,
  );
  const reading = own ? { ...own, result: own.result ?? counts.value.result } : counts.value;
  const part = partOf(reading, name);
  const listed = rowsOf(part);
  const values = listed.filter(({ key }) => !isSentinel(key));
  const ticked = new Set(selectedKeys(filters.value, name));
  const unlistedKeys = [...ticked].filter((key) => !listed.some((row) => row.key === key));
  const isKnown = part.certainty !== 'unknown';
  const unlisted = useUnlisted(name, contains ? [] : unlistedKeys.slice(0, mostValues), isKnown);
  const rows = [...values, ...unlisted, ...listed.filter(({ key }) => isSentinel(key))];
  const scale = Math.max(1, ...rows.map((row) => row.doc_count));

  const sharesText = ({ byNode = {}, certainty }: Row) =>
    certainty === 'exact'
      ? Object.entries(byNode).map(([nodeId, count]) => `${nameOf(nodeId)}: ${formatNumber(count)}`)
      : [];
  const none = part.certainty === 'exact' ? 'No values.' : noneFromSome;

  return (
    <div class="facet-body" aria-busy={reading.loading}>
      {(text !== '' || top > topValues || values.length >= topValues) && (
        <SearchBox label={`Search ${catalogue.labelOf(name)}`} value={text} onInput={setText} />
      )}
      {own?.error !== undefined && <Notice bad>{messageOf(own.error)}</Notice>}
      {counts.value.certainty === 'exact' && <Failures what="Values" nodes={own?.nodes} />}
      <ul>
        {rows.map((row) => (
          <li key={row.key}>
            <label class="value" title={[valueLabel(row.key), ...sharesText(row)].join('\n')}>
              <input
                type="checkbox"
                checked={ticked.has(row.key)}
                onChange={() => address.go({ filters: toggleBucket(filters.value, name, row.key) })}
              />
              <span class={isSentinel(row.key) ? 'key sentinel' : 'key'}>
                {valueLabel(row.key)}
              </span>
              <Figure value={row.doc_count} certainty={row.certainty} />
              <ShareBar shares={row.byNode ?? {}} scale={scale} />
            </label>
          </li>
        ))}
      </ul>
      {rows.length === 0 && <p class="muted">{reading.loading ? 'Counting…' : none}</p>}
      <div class="more">
        {values.length >= top && top < mostValues && (
          <button type="button" class="quiet" onClick={() => setTop(Math.min(top * 5, mostValues))}>
            Show more
          </button>
        )}
        {values.length >= mostValues && <span class="muted">Search to find the rest.</span>}
        {top > topValues && (
          <button type="button" class="quiet" onClick={() => setTop(topValues)}>
            Show fewer
          </button>
        )}
      </div>
    </div>
  );
}
