// Pages through a search, and proves that no record was passed over.
import type { Federation, Hit, SearchRequest, SearchResult } from 'crosstally';
import { adviceFor } from '../credentials.js';
import { grouped } from '../output/words.js';

/** Some records could not be had. */
export class Incomplete extends Error {}

export function requireComplete({ complete, nodes }: SearchResult): void {
  if (complete) return;
  const causes = nodes
    .filter(({ errors, reason }) => errors && reason !== 'excluded')
    .map((node) => `${node.name}: ${adviceFor(node)}`);
  throw new Incomplete(causes.join(' ') || 'A node did not answer in full.');
}

/** Holds one page at a time. Nodes are read live, so a change in their totals ends it. */
export async function* allPages(
  federation: Federation,
  request: SearchRequest & { first: number },
  signal: AbortSignal,
): AsyncGenerator<Hit[]> {
  let expected: number | undefined;
  let given = 0;
  let after: string | null = null;
  let { first } = request;
  do {
    let page: SearchResult = await federation.search({ ...request, first, after }, { signal });
    // Records may be too long for so many to fit in one reply.
    while (first > 1 && page.nodes.some(({ reason }) => reason === 'too_large')) {
      first = Math.ceil(first / 4);
      page = await federation.search({ ...request, first, after }, { signal });
    }
    requireComplete(page);
    expected ??= page.totalCount;
    given += page.hits.length;
    after = page.pageInfo.hasNextPage && page.hits.length > 0 ? page.pageInfo.endCursor : null;

    if (page.totalCount !== expected || given > expected || (!after && given < expected)) {
      const names = page.nodes
        .filter(({ reason }) => reason !== 'excluded')
        .map(({ name }) => name);
      throw new Incomplete(
        `${names.join(', ')} counted ${grouped(expected)} records at first and ` +
          `${grouped(page.totalCount)} at last, and gave ${grouped(given)}. ` +
          'Export again when the data are not changing.',
      );
    }
    yield page.hits;
  } while (after);
}
