// Records from the nodes that allow it, as one sorted list.
import { createSearchStore } from 'crosstally';
import type { FieldInfo, FieldValue, Hit, SearchRequest, SearchResult } from 'crosstally';
import { useLayoutEffect, useState } from 'preact/hooks';
import type { Reading } from '../state/counts.js';
import { usePortal, type Portal } from '../state/portal.js';
import { useStore } from '../state/use-store.js';
import { formatNumber, formatValue, isWaiting } from '../words/figures.js';
import { boundLabel, toNumber, isInstant } from '../words/ranges.js';
import { messageOf, namesOf } from '../words/text.js';
import { Failures, Figure, Icon, Notice, Scroller, SearchBox, Turn } from './parts.js';

const pageSize = 20;
// Search servers refuse to skip further.
const lastPage = 10_000 / pageSize;

function requestOf({ address, catalogue, federation }: Portal): SearchRequest | undefined {
  const { text, sort, page } = address.choices.value;
  const scope = address.scope.value;
  const fields = catalogue.columns.value.map(({ name }) => name);
  const nodesFilter = federation.nodes
    .filter(({ records, nodeId }) => records && address.includes(nodeId))
    .map(({ nodeId }) => nodeId);
  if (!scope || fields.length === 0 || nodesFilter.length === 0) return undefined;
  const direction = sort.startsWith('-') ? 'DESC' : 'ASC';
  return {
    filters: scope.filters,
    nodesFilter,
    fields,
    text: text || null,
    orderBy: sort ? [{ field: sort.replace(/^-/, ''), direction }] : null,
    first: pageSize,
    offset: (Math.min(page, lastPage) - 1) * pageSize,
  };
}

function valueText(value: FieldValue, { type }: FieldInfo): string {
  if (type === 'number' && typeof value === 'number') return formatValue(value);
  const instant = type === 'date' && typeof value !== 'boolean' ? toNumber(value, true) : NaN;
  return isInstant(instant) ? boundLabel(instant, true) : String(value);
}

const alignment = ({ type }: FieldInfo) => (type === 'number' ? 'number' : undefined);

function Heading({ field }: { field: FieldInfo }) {
  const { address, catalogue } = usePortal();
  const { name, type } = field;
  const { sort } = address.choices.value;
  const order = sort === name ? 'ascending' : sort === `-${name}` ? 'descending' : undefined;
  const next = order ? { ascending: `-${name}`, descending: '' }[order] : name;
  return (
    <th scope="col" class={alignment(field)} aria-sort={order}>
      {type === 'text' ? (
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

function Row({ hit: { nodeId, fields } }: { hit: Hit }) {
  const { catalogue, colourOf, nameOf } = usePortal();
  return (
    <tr>
      <th scope="row">
        <span class="swatch" style={{ background: colourOf(nodeId) }} />
        {nameOf(nodeId)}
      </th>
      {catalogue.columns.value.map((field) => {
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

function Pager({ reading: { result, certainty } }: { reading: Reading<SearchResult> }) {
  const { address } = usePortal();
  const page = Math.min(address.choices.value.page, lastPage);
  const before = (page - 1) * pageSize;
  const shown = result?.hits.length ?? 0;
  const hasNext = !!result?.pageInfo.hasNextPage;
  const turn = (label: string, to: number, isPossible: boolean) => (
    <Turn label={label} isPossible={isPossible} onTurn={() => address.go({ page: to })} />
  );
  return (
    <div class="pager">
      <span class="muted" role="status">
        {certainty === 'unknown' ? (
          'Searching…'
        ) : (
          <>
            {shown > 0 ? `${formatNumber(before + 1)} to ${formatNumber(before + shown)}` : 'None'}{' '}
            of <Figure value={result?.totalCount ?? 0} certainty={certainty} />
            {hasNext && page === lastPage && '. Filter or sort to reach the rest.'}
          </>
        )}
      </span>
      {turn('Previous', shown > 0 ? page - 1 : 1, page > 1)}
      {turn('Next', page + 1, hasNext && page < lastPage)}
    </div>
  );
}

function TextSearch() {
  const { address } = usePortal();
  const { text } = address.choices.value;
  const [typed, setTyped] = useState(text);
  useLayoutEffect(() => setTyped(text), [text]);
  const type = (next: string) => {
    setTyped(next);
    if (next === '' && text) address.go({ text: '' });
  };
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        address.go({ text: typed.trim() });
      }}
    >
      <SearchBox label="Search this list" value={typed} onInput={type} />
      <button>Search</button>
    </form>
  );
}

export function Records() {
  const portal = usePortal();
  const { address, catalogue, federation, recordsWord } = portal;
  const reading = useStore(createSearchStore, requestOf(portal));
  const hasText =
    portal.hasTextFields ||
    address.choices.value.text !== '' ||
    [...catalogue.byName.value.values()].some(({ type }) => type === 'text');
  const countOnly = federation.nodes.filter((n) => !n.records && address.includes(n.nodeId));
  const awaited = reading?.nodes?.filter(isWaiting) ?? [];
  return (
    <section class="card records" aria-label="Records" aria-busy={reading?.loading}>
      <div class="card-head">
        <h2>Matching {recordsWord()}</h2>
        {awaited.length > 0 && (
          <span class="pill caution">Incomplete: waiting for {namesOf(awaited)}</span>
        )}
        {hasText && <TextSearch />}
      </div>
      {countOnly.length > 0 && (
        <p class="muted">Not listed, as they share only counts: {namesOf(countOnly)}.</p>
      )}
      {reading?.error !== undefined && (
        <Notice bad>
          <p>{messageOf(reading.error)}</p>
          <button type="button" onClick={() => address.go({ text: '', sort: '' })}>
            Reset the list
          </button>
        </Notice>
      )}
      <Failures what="Records" nodes={reading?.nodes} />
      {reading && reading.error === undefined && (
        <>
          <Scroller label="Table of records">
            <table>
              <thead>
                <tr>
                  <th scope="col">Node</th>
                  {catalogue.columns.value.map((field) => (
                    <Heading key={field.name} field={field} />
                  ))}
                </tr>
              </thead>
              <tbody inert={reading.certainty === 'unknown'}>
                {reading.result?.hits.map((hit, i) => (
                  <Row key={i} hit={hit} />
                ))}
              </tbody>
            </table>
          </Scroller>
          {reading.result?.hits.length || reading.certainty !== 'unknown' ? (
            <Pager reading={reading} />
          ) : (
            <p class="empty">
              {reading.loading ? 'Searching…' : 'No node has listed its records.'}
            </p>
          )}
        </>
      )}
    </section>
  );
}
