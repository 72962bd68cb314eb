// Paging while two nodes lose and regain part of their records, in every pattern over three pages.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { federateStored } from '../kinds/support/stored-nodes.mjs';

const held = { A: ['1', '2', '5', '6'], B: ['3', '4', '7', '8'] };
const all = Object.values(held).flat().sort();
const faultyPages = 3;

const faults = {
  'a shard fails': { _shards: { total: 2, successful: 1, failed: 1 } },
  'a node stops early': { timed_out: true },
};

/** With a fault, every second hit is left out. */
function reply(ids, { sort, size, search_after: [last] = [] }, fault) {
  const isReversed = JSON.stringify(sort).includes('desc');
  const found = fault ? ids.filter((id) => id % 2 === 0) : ids;
  const hits = (isReversed ? found.toReversed() : found)
    .filter((id) => !last || (isReversed ? id < last : id > last))
    .slice(0, size)
    .map((id) => ({ _id: id, sort: [id] }));
  return { ...fault, hits: { total: found.length, hits } };
}

for (const [name, fault] of Object.entries(faults)) {
  for (const [size, place, edge, hasMore] of [
    ['first', 'after', 'endCursor', 'hasNextPage'],
    ['last', 'before', 'startCursor', 'hasPreviousPage'],
  ]) {
    test(`when ${name}, paging by ${place} ends complete only if it gave every hit`, async (t) => {
      // Each page takes two bits of the pattern, one for each node.
      let state = 0;
      const federation = await federateStored(
        t,
        {
          A: (body) => reply(held.A, body, state & 1 && fault),
          B: (body) => reply(held.B, body, state & 2 && fault),
        },
        () => ({ kind: 'opensearch', index: 'i', fields: { sex: 'keyword' }, records: true }),
      );
      const endings = new Set();
      for (let pattern = 1; pattern < 4 ** faultyPages; pattern++) {
        const seen = [];
        let page;
        for (state = pattern; ; state >>= 2) {
          const cursor = page?.pageInfo[edge];
          page = await federation.search({
            orderBy: [{ field: '_id' }],
            [size]: 2,
            [place]: cursor,
          });
          seen.push(...page.hits.map(({ id }) => id));
          if (state & 3) assert.equal(page.complete, false, `pattern ${pattern}`);
          if (state === 0 && !page.pageInfo[hasMore]) break;
        }
        assert.equal(new Set(seen).size, seen.length, `pattern ${pattern}`);
        if (page.complete) assert.deepEqual(seen.sort(), all, `pattern ${pattern}`);
        endings.add(page.complete);
      }
      assert.equal(endings.size, 2, 'some patterns lose no hit, and some do');
    });
  }
}
