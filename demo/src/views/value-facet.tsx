import { selectedKeys, type FieldInfo } from 'crosstally';
import { useEffect, useRef, useState } from 'preact/hooks';
import { excludedKeys, toggleExcluded, toggleTicked } from '../filters/selection.js';
import { chosenKeys, listName, mostValues, partOf, topValues } from '../state/aggregations.js';
import { usualList, valueRows, type Row } from '../state/aggregations.js';
import { usePortal } from '../state/portal.js';
import { bucketCount, countText, shareCount, totalCount, type Count } from '../words/figures.js';
import { isSentinel, listMayBeShort, noneFromSome, valueLabel } from '../words/text.js';
import { Figure, Icon, Percent, Remarks, SearchBox, ShareBar } from './parts.js';

const typingPauseMs = 200;

interface ValueProps {
  field: string;
  row: Row;
  isTicked: boolean;
  isExcluded: boolean;
  whole: Count | undefined;
  scale: number;
}

function Value({ field, row, isTicked, isExcluded, whole, scale }: ValueProps) {
  const { address, filters, nameOf } = usePortal();
  const label = valueLabel(row.key);
  const count = row.isKnown ? bucketCount(row) : undefined;
  const nodeIds = row.isKnown ? Object.keys({ ...row.byNode, ...row.byNodeAtMost }) : [];
  const shares = nodeIds.map((id) => `${nameOf(id)}: ${countText(shareCount(row, id))}`);
  const change = (toggle: typeof toggleTicked) => () =>
    address.go({ filters: toggle(filters.value, field, row.key) });
  return (
    <li>
      <label class="value" title={[label, ...shares].join('\n')}>
        <input type="checkbox" checked={isTicked} onChange={change(toggleTicked)} />
        <span class={isSentinel(row.key) ? 'key sentinel' : 'key'}>{label}</span>
        <Figure count={count} />
        <ShareBar shares={row.byNode ?? {}} scale={scale} />
        <Percent part={count} whole={whole} />
      </label>
      <button
        type="button"
        class="exclude"
        title="Exclude"
        aria-label={`Exclude ${label}`}
        aria-pressed={isExcluded}
        onClick={change(toggleExcluded)}
      >
        <Icon name="exclude" />
      </button>
    </li>
  );
}

export function ValueFacet({ field }: { field: FieldInfo }) {
  const { name } = field;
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
  const excluded = new Set(excludedKeys(filters.value, name));
  const chosen = contains ? [] : chosenKeys(filters.value, name);
  const { rows, isCut } = valueRows(reading, field, { ...part, top }, chosen);
  const whole = part.aggregation && totalCount(part.aggregation);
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
      {(text !== '' || top > topValues || isCut) && (
        <SearchBox label={`Search ${catalogue.labelOf(name)}`} value={text} onInput={setText} />
      )}
      <ul>
        {rows.map((row) => (
          <Value
            key={row.key}
            field={name}
            row={row}
            isTicked={ticked.has(row.key)}
            isExcluded={excluded.has(row.key)}
            whole={whole}
            scale={scale}
          />
        ))}
      </ul>
      {rows.length === 0 && <p class="muted">{isCounting ? 'Counting…' : none}</p>}
      <Remarks part={part} consequence={listMayBeShort} />
      <div class="more" tabIndex={-1} ref={more}>
        {isCut && top < mostValues && (
          <button type="button" class="quiet" onClick={() => resize(Math.min(top * 5, mostValues))}>
            Show more
          </button>
        )}
        {isCut && top === mostValues && <span class="muted">Search to find the rest.</span>}
        {top > topValues && (
          <button type="button" class="quiet" onClick={() => resize(topValues)}>
            Show fewer
          </button>
        )}
      </div>
    </div>
  );
}
