import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createArrangerFetcher } from '../../dist/graphql.js';
import { federateStored } from '../kinds/support/stored-nodes.mjs';

const query = `query($after: JSON) { file {
  hits(first: 3, sort: [{ fieldName: "n" }], searchAfter: $after) { edges { searchAfter node { id } } }
} }`;

function reply(numbers, { size, search_after: [last] = [0] }) {
  const found = numbers.filter((n) => n > last).slice(0, size);
  const hits = found.map((n) => ({ _id: `${n}`, sort: [n, `${n}`] }));
  return { hits: { total: numbers.length, hits } };
}

test('searchAfter gives each record once, though a node is down for one page', async (t) => {
  let isDown;
  const federation = await federateStored(
    t,
    {
      A: (body) => reply([1, 3, 5, 7, 9], body),
      B: (body) => (isDown ? Response.json({}, { status: 400 }) : reply([2, 4, 6, 8], body)),
    },
    () => ({
      kind: 'opensearch',
      index: 'i',
      fields: { n: 'long' },
      records: true,
    }),
  );
  const ask = createArrangerFetcher(federation, { allowPartial: true });
  for (const faultyPage of [0, 1]) {
    const seen = [];
    for (let page = 0, after = null; page < 3; page++) {
      isDown = page === faultyPage;
      federation.retry();
      const { edges } = (await ask({ body: { query, variables: { after } } })).data.file.hits;
      seen.push(...edges.map(({ node }) => node.id));
      after = edges.at(-1).searchAfter;
    }
    assert.equal(seen.sort().join(''), '123456789');
  }
});
