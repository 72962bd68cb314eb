// Records from the nodes that allow it, as one sorted list.
import { createSearchStore } from 'crosstally';
import type { FieldInfo, SearchRequest, SearchResult } from 'crosstally';
import { useLayoutEffect, useState } from 'preact/hooks';
import { usesHas } from '../filters/membership.js';
import type { Reading } from '../state/counts.js';
import { usePortal, type Portal } from '../state/portal.js';
import { useSameMoment } from '../state/same-moment.js';
import { useStore } from '../state/use-store.js';
import { countOnNodes, formatNumber, isWaiting, type Count } from '../words/figures.js';
import { nameSome, namesOf, visitorMessageOf } from '../words/text.js';
import { Figure, Notice, RecordFailures, SearchBox, Turn } from './parts.js';
import { FieldList } from './pickers.js';
import { CountOnlyNodes, RecordsDownload } from './records-download.js';
import { RecordsTable } from './records-table.js';

const pageSize = 20;
// Search servers refuse to skip further.
const lastPage = 10_000 / pageSize;

function columnsOf({ address, catalogue }: Portal): FieldInfo[] {
  const chosen = catalogue.named(address.choices.value.listed);
  return chosen.length > 0 ? chosen : catalogue.columns.value;
}

function requestOf(portal: Portal): SearchRequest | undefined {
  const { address, federation } = portal;
  const { text, sort, page } = address.choices.value;
  const scope = address.scope.value;
  const fields = columnsOf(portal).map(({ name }) => name);
  const nodesFilter = federation.nodes
    .filter(({ records, nodeId }) => records && address.includes(nodeId))
    .map(({ nodeId }) => nodeId);
  if (!scope || fields.length === 0 || nodesFilter.length === 0) return undefined;
  const direction = sort.startsWith('-') ? 'DESC' : 'ASC';
  return {
    filters: scope.filters,
    count: usesHas(scope.filters) ? scope.count : null,
    nodesFilter,
    fields,
    text: text || null,
    orderBy: sort ? [{ field: sort.replace(/^-/, ''), direction }] : null,
    first: pageSize,
    offset: (Math.min(page, lastPage) - 1) * pageSize,
  };
}

/** Without a text or an entity, this is read from the page's own counts, so that it agrees with the total. */
function listedCount(
  { address, counts, federation }: Portal,
  table?: SearchResult,
): Count | undefined {
  const { text, count } = address.choices.value;
  if (text || count) {
    return table && { least: table.totalCount, atMost: table.totalCountAtMost };
  }
  const { nodes = [], isKnown } = counts.value;
  return isKnown ? countOnNodes(nodes.filter((_, i) => federation.nodes[i]?.records)) : undefined;
}

function Pager({ reading: { result, isKnown } }: { reading: Reading<SearchResult> }) {
  const portal = usePortal();
  const { address } = portal;
  const page = Math.min(address.choices.value.page, lastPage);
  const before = (page - 1) * pageSize;
  const shown = result?.hits.length ?? 0;
  const hasNext = !!result?.pageInfo.hasNextPage;
  const turnTo = (next: number) => {
    address.go({ page: next });
    const card = document.querySelector('.records');
    if (card && card.getBoundingClientRect().top < 0) card.scrollIntoView();
  };
  const turn = (label: string, to: number, isPossible: boolean) => (
    <Turn label={label} isPossible={isPossible} onTurn={() => turnTo(to)} />
  );
  return (
    <div class="pager">
      <span class="muted" role="status">
        {!isKnown ? (
          'Searching…'
        ) : (
          <>
            {shown > 0 ? `${formatNumber(before + 1)} to ${formatNumber(before + shown)}` : 'None'}{' '}
            of <Figure count={listedCount(portal, result)} />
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

/** A node searches the fields that its `textFields` names, or else its text fields. */
function searchedFields({ catalogue, textFields }: Portal): string[] {
  const texts = [...catalogue.byName.value.values()].filter(({ type }) => type === 'text');
  return [...new Set([...textFields, ...texts.map(({ name }) => name)])];
}

export function Records() {
  const portal = usePortal();
  const { address, catalogue, filters, wordsFor } = portal;
  const request = requestOf(portal);
  const columns = columnsOf(portal);
  const reading = useStore(createSearchStore, request);
  useSameMoment(reading);
  const searched = searchedFields(portal);
  const { text } = address.choices.value;
  const hasText = searched.length > 0 || text !== '';
  const awaited = reading?.nodes?.filter(isWaiting) ?? [];
  return (
    <section class="card records" aria-label="Records" aria-busy={reading?.loading}>
      <div class="card-head">
        <h2>Matching {wordsFor('').many}</h2>
        {awaited.length > 0 && (
          <span class="pill caution">Incomplete: waiting for {namesOf(awaited)}</span>
        )}
        {hasText && <TextSearch />}
      </div>
      {searched.length > 0 && (
        <p class="muted">The search looks in {nameSome(searched.map(catalogue.labelOf))}.</p>
      )}
      <CountOnlyNodes />
      <div class="controls">
        <FieldList
          label="Add a column"
          offered={catalogue.listed.value}
          chosen={columns}
          onChange={(listed) => address.go({ listed })}
        />
      </div>
      {request && reading?.error === undefined && <RecordsDownload request={request} />}
      {reading?.error !== undefined && (
        <Notice bad>
          <p>
            {usesHas(filters.value)
              ? 'Records cannot be listed under “has a record where”: that would take identifiers from the nodes.'
              : visitorMessageOf(reading.error)}
          </p>
          <button type="button" onClick={() => address.go({ text: '', sort: '' })}>
            Reset the list
          </button>
        </Notice>
      )}
      <RecordFailures nodes={reading?.nodes} />
      {!reading && (
        <p class="empty">
          {catalogue.loading.value ? 'Searching…' : 'No node has listed its records.'}
        </p>
      )}
      {reading && reading.error === undefined && (
        <>
          <RecordsTable reading={reading} columns={columns} />
          {reading.result?.hits.length || reading.isKnown ? (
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
