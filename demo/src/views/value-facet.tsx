import { selectedKeys, toggleBucket, type FieldInfo } from 'crosstally';
import { useEffect, useRef, useState } from 'preact/hooks';
import { listName, mostValues, partOf, topValues } from '../state/aggregations.js';
import { usualList, valueRows, type Row } from '../state/aggregations.js';
import { usePortal } from '../state/portal.js';
import { bucketCount, countText, shareCount } from '../words/figures.js';
import { isSentinel, listMayBeShort, noneFromSome, valueLabel } from '../words/text.js';
import { Figure, Remarks, SearchBox, ShareBar } from './parts.js';

const typingPauseMs = 200;

function Value({
  field,
  row,
  isTicked,
  scale,
}: {
  field: string;
  row: Row;
  isTicked: boolean;
  scale: number;
}) {
  const { address, filters, nameOf } = usePortal();
  const nodeIds = row.isKnown ? Object.keys({ ...row.byNode, ...row.byNodeAtMost }) : [];
  const shares = nodeIds.map((id) => `${nameOf(id)}: ${countText(shareCount(row, id))}`);
  return (
    <label class="value" title={[valueLabel(row.key), ...shares].join('\n')}>
      <input
        type="checkbox"
        checked={isTicked}
        onChange={() => address.go({ filters: toggleBucket(filters.value, field, row.key) })}
      />
      <span class={isSentinel(row.key) ? 'key sentinel' : 'key'}>{valueLabel(row.key)}</span>
      <Figure count={row.isKnown ? bucketCount(row) : undefined} />
      <ShareBar shares={row.byNode ?? {}} scale={scale} />
    </label>
  );
}

export function ValueFacet({ field: { name } }: { field: FieldInfo }) {
  const { catalogue, counts, filters, setList } = usePortal();
  const [text, setText] = useState('');
  const [top, setTop] = useState(topValues);
  const contains = text.trim() || undefined;
  useEffect(() => {
    const timer = setTimeout(() => setList(name, { top, contains }), contains ? typingPauseMs : 0);
    return () => clearTimeout(timer);
  }, [top, contains]);
  useEffect(() => () => setList(name, usualList), []);

  const reading = counts.value;
  const asked = partOf(reading, listName(name, { top, contains }));
  // Until a search or a longer list has been counted, the last list stays, without its numbers.
  const lastList = useRef(asked.aggregation);
  if (asked.aggregation || !reading.result) lastList.current = asked.aggregation;
  const part = { ...asked, aggregation: lastList.current };
  const isCounting = reading.loading || (reading.isKnown && !part.isKnown);

  const ticked = new Set(selectedKeys(filters.value, name));
  const rows = valueRows(reading, name, part, contains ? [] : [...ticked]);
  const listed = part.aggregation?.buckets?.filter(({ key }) => !isSentinel(key)).length ?? 0;
  const scale = Math.max(1, ...rows.map((row) => row.doc_count));
  const none = part.isExact ? 'No values.' : noneFromSome;

  const more = useRef<HTMLDivElement>(null);
  const resize = (next: number) => {
    // The button may be about to go, and the keyboard's place must not go with it.
    more.current?.focus({ preventScroll: true });
    setTop(next);
  };

  return (
    <div class="facet-body" aria-busy={isCounting}>
      {(text !== '' || top > topValues || listed >= topValues) && (
        <SearchBox label={`Search ${catalogue.labelOf(name)}`} value={text} onInput={setText} />
      )}
      <ul>
        {rows.map((row) => (
          <li key={row.key}>
            <Value field={name} row={row} isTicked={ticked.has(row.key)} scale={scale} />
          </li>
        ))}
      </ul>
      {rows.length === 0 && <p class="muted">{isCounting ? 'Counting…' : none}</p>}
      <Remarks part={part} consequence={listMayBeShort} />
      <div class="more" tabIndex={-1} ref={more}>
        {listed >= top && top < mostValues && (
          <button type="button" class="quiet" onClick={() => resize(Math.min(top * 5, mostValues))}>
            Show more
          </button>
        )}
        {listed >= mostValues && <span class="muted">Search to find the rest.</span>}
        {top > topValues && (
          <button type="button" class="quiet" onClick={() => resize(topValues)}>
            Show fewer
          </button>
        )}
      </div>
    </div>
  );
}
