import assert from 'node:assert/strict';

export const namesOf = ({ hits }) => hits.map(({ nodeId, id }) => `${nodeId}/${id}`);

export function assertComplete(result) {
  assert.deepEqual(result.nodes.map(({ errors }) => errors).filter(Boolean), []);
  assert.equal(result.complete, true);
  return result;
}

/** Every hit of a search as "node/id", read page by page from the start or from the end. */
export async function walk(federation, request, size, { backward = false } = {}) {
  const pages = [];
  for (let cursor, hasMore = true; hasMore;) {
    const paging = backward ? { last: size, before: cursor } : { first: size, after: cursor };
    const page = assertComplete(await federation.search({ ...request, ...paging }));
    const { hasNextPage, hasPreviousPage, startCursor, endCursor } = page.pageInfo;
    assert.equal(backward ? hasNextPage : hasPreviousPage, pages.length > 0);
    [hasMore, cursor] = backward ? [hasPreviousPage, startCursor] : [hasNextPage, endCursor];
    pages.push(namesOf(page));
    assert.equal(hasMore, pages.flat().length < page.totalCount);
    assert.ok(!hasMore || page.hits.length === size);
  }
  return (backward ? pages.reverse() : pages).flat();
}
