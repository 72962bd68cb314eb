// Every matching record of the nodes that give them, as CSV. The file is whole, or is not saved.
import type { Federation, Hit, SearchRequest, SearchResult } from 'crosstally';
import type { Portal } from '../state/portal.js';
import { hasFailed, ownValue } from '../words/figures.js';
import { namesOf } from '../words/text.js';
import { csvLines, saveFile, type Cell } from './files.js';

// A node is asked for one more, and an Arranger node gives 1,000 in one reply.
const pageSize = 999;

async function* allPages(federation: Federation, request: SearchRequest, signal: AbortSignal) {
  let expected: number | undefined;
  let given = 0;
  let after: string | null = null;
  do {
    const page: SearchResult = await federation.search({ ...request, after }, { signal });
    if (!page.complete) {
      throw new Error(`No full answer from ${namesOf(page.nodes.filter(hasFailed))}.`);
    }
    expected ??= page.totalCount;
    given += page.hits.length;
    after = page.pageInfo.hasNextPage && page.hits.length > 0 ? page.pageInfo.endCursor : null;
    if (page.totalCount !== expected || given > expected || (!after && given < expected)) {
      federation.clearCache();
      throw new Error('The records changed while they were being fetched.');
    }
    yield { hits: page.hits, given, expected };
  } while (after);
}

function cellOf({ fields }: Hit, name: string): Cell {
  const value = ownValue(fields, name) ?? '';
  return typeof value === 'number' ? value : [value].flat().join('; ');
}

interface Progress {
  signal: AbortSignal;
  onProgress: (given: number, expected: number) => void;
}

/** Resolves to the number of records saved. */
export async function downloadRecords(
  { federation, account, nameOf }: Portal,
  request: SearchRequest,
  { signal, onProgress }: Progress,
): Promise<number> {
  const userId = account?.user.value?.id;
  const fields = request.fields ?? [];
  const paged = { ...request, first: pageSize, offset: undefined };
  // Without an order to keep, no node has to wait for another.
  const requests =
    request.orderBy || !request.nodesFilter?.length
      ? [paged]
      : request.nodesFilter.map((nodeId) => ({ ...paged, nodesFilter: [nodeId] }));
  const states = new Map<SearchRequest, { given: number; expected: number }>();
  const sumOf = (name: 'given' | 'expected') =>
    [...states.values()].reduce((sum, state) => sum + state[name], 0);
  // One node's failure stops the others too.
  const stop = new AbortController();
  signal.addEventListener('abort', () => stop.abort(signal.reason));

  async function linesOf(own: SearchRequest): Promise<Blob[]> {
    const parts = [];
    const pages = allPages(federation, own, stop.signal);
    for await (const { hits, ...state } of pages) {
      if (account?.user.value?.id !== userId) throw new Error('Your sign-in changed.');
      const rows = hits.map((hit) => [
        nameOf(hit.nodeId),
        ...fields.map((name) => cellOf(hit, name)),
      ]);
      parts.push(new Blob([csvLines(rows)]));
      states.set(own, state);
      if (states.size === requests.length) onProgress(sumOf('given'), sumOf('expected'));
    }
    return parts;
  }

  const parts = await Promise.all(requests.map(linesOf)).finally(() => stop.abort());
  signal.throwIfAborted();
  saveFile('records', 'csv', [csvLines([['node', ...fields]]), ...parts.flat()]);
  return sumOf('given');
}
