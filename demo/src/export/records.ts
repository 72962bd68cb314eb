// Every matching record of the nodes that give them, as CSV. The file is whole, or is not saved.
import type { Federation, Hit, SearchRequest, SearchResult } from 'crosstally';
import type { Portal } from '../state/portal.js';
import { hasFailed, ownValue } from '../words/figures.js';
import { namesOf } from '../words/text.js';
import { csvLines, saveFile, type Cell } from './files.js';

const pageSize = 2000;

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
  const parts = [new Blob([csvLines([['node', ...fields]])])];
  let saved = 0;
  const paged = { ...request, first: pageSize, offset: undefined };
  for await (const { hits, given, expected } of allPages(federation, paged, signal)) {
    if (account?.user.value?.id !== userId) throw new Error('Your sign-in changed.');
    const rows = hits.map((hit) => [
      nameOf(hit.nodeId),
      ...fields.map((name) => cellOf(hit, name)),
    ]);
    parts.push(new Blob([csvLines(rows)]));
    onProgress(given, expected);
    saved = given;
  }
  signal.throwIfAborted();
  saveFile('records', 'csv', parts);
  return saved;
}
