// Each hit's own cursor and sort values, and cursors that were recorded from release 0.1.0.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createArrangerFetcher } from '../../dist/graphql.js';
import { createFederation } from '../../dist/index.js';
import { catalogue, directOrder, sortValue } from '../kinds/support/catalogue.mjs';
import { memoryKind } from '../kinds/support/memory-kind.mjs';
import { namesOf } from '../kinds/support/paging.mjs';
import { and, leaf, not, or } from '../support/sqon.mjs';

const records = Object.fromEntries(
  catalogue(['a', 'b'], 12).nodes.map((node) => [node.nodeId, node.records]),
);

async function federate(t) {
  const recordsOf = (id) => records[id];
  const federation = await createFederation({
    kinds: { counting: memoryKind(recordsOf), seeking: memoryKind(recordsOf, { seek: true }) },
    network: [
      { nodeId: 'a', displayName: 'a', kind: 'seeking', records: true },
      { nodeId: 'b', displayName: 'b', kind: 'counting', records: true },
    ],
  });
  t.after(() => federation.close());
  return federation;
}

test('cursors of 0.1.0 open, under a filter and under a text', async (t) => {
  const federation = await federate(t);
  const filters = and(
    or(leaf('in', 'colour', ['red', 'b*', '__missing__']), leaf('>=', 'price', -100)),
    leaf('not-in', 'tags', ['none']),
    not({ op: 'filter', content: { fieldNames: ['colour'], value: 'x?' } }),
  );
  for (const [request, after, next] of [
    [
      { filters, orderBy: [{ field: 'price', direction: 'DESC' }] },
      '_qdAGG8sHi5bMCxbMSx7ImlkIjoicjEwIiwic29ydCI6WzJdfSx7ImlkIjoicjkiLCJzb3J0IjpbMS41XX1dLFswLG51bGwseyJpZCI6InIxMCIsInNvcnQiOlsyXX1dLFsyLG51bGwsbnVsbF1d',
      ['b/r17', 'a/r9', 'b/r7'],
    ],
    [
      { text: 'river' },
      'CD1QLjF-acVbMCxbMix7ImlkIjoicjEiLCJzb3J0IjpbMV19LHsiaWQiOiJyNCIsInNvcnQiOlsxXX1dLFsxLHsiaWQiOiJyMCIsInNvcnQiOlsxXX0seyJpZCI6InIxIiwic29ydCI6WzFdfV0sWzEsbnVsbCxudWxsXV0',
      ['b/r11', 'a/r4', 'b/r12'],
    ],
  ]) {
    assert.deepEqual(namesOf(await federation.search({ ...request, first: 3, after })), next);
  }
});

test("GraphQL goes on from any edge's searchAfter, one of 0.1.0 included", async (t) => {
  const ask = createArrangerFetcher(await federate(t));
  const query = `query($after: JSON) { file {
    hits(first: 3, sort: [{ fieldName: "price" }], searchAfter: $after) {
      edges { searchAfter node { nodeId id } } } } }`;
  const edgesAfter = async (after) =>
    (await ask({ body: { query, variables: { after } } })).data.file.hits.edges;
  const [, second] = await edgesAfter(null);
  const stored = [
    -1.25,
    [
      'ms6-PwypN_tbMCxbMSx7ImlkIjoicjAiLCJzb3J0IjpbLTEuMjVdfSx7ImlkIjoicjExIiwic29ydCI6Wy0xXX1dLFswLG51bGwseyJpZCI6InIwIiwic29ydCI6Wy0xLjI1XX1dLFswLG51bGwsbnVsbF1d',
      1,
      'qezImRJBwtVbMCxbMix7ImlkIjoicjExIiwic29ydCI6Wy0xXX0seyJpZCI6InI3Iiwic29ydCI6Wy0xXX1dLFsxLHsiaWQiOiJyMCIsInNvcnQiOlstMS4yNV19LHsiaWQiOiJyMTEiLCJzb3J0IjpbLTFdfV0sWzEsbnVsbCxudWxsXV0',
      1,
    ],
  ];
  assert.equal(second.searchAfter[0], -1.25);
  for (const after of [second.searchAfter, stored]) {
    const hits = (await edgesAfter(after)).map(({ node }) => node);
    const order = directOrder(records, [{ field: 'price', direction: 'ASC' }]);
    assert.deepEqual(namesOf({ hits }), order.slice(2, 5));
  }
});

test("every hit's cursor leads both ways, from a page read in either direction", async (t) => {
  const federation = await federate(t);
  const orderBy = [{ field: 'colour', direction: 'DESC' }];
  const all = directOrder(records, orderBy);
  for (const paging of [{ first: 9, offset: 2 }, { last: 9 }]) {
    const page = await federation.search({ orderBy, cursors: true, ...paging });
    assert.equal(page.hits[0].cursor, page.pageInfo.startCursor);
    assert.equal(page.hits[8].cursor, page.pageInfo.endCursor);
    for (const [i, name] of namesOf(page).entries()) {
      const [at, { cursor }] = [all.indexOf(name), page.hits[i]];
      const from = async (place) => namesOf(await federation.search({ orderBy, ...place }));
      assert.deepEqual(await from({ first: 3, after: cursor }), all.slice(at + 1, at + 4));
      assert.deepEqual(await from({ last: 2, before: cursor }), all.slice(at - 2, at));
    }
  }
  assert.equal((await federation.search()).hits[0].cursor, undefined);
});

test('a hit has the values that it was sorted by', async (t) => {
  const federation = await federate(t);
  const orderBy = ['open', 'tags', 'created', '_id'].map((field) => ({
    field,
    direction: field === 'tags' ? 'DESC' : 'ASC',
  }));
  for (const { nodeId, id, sort } of (await federation.search({ orderBy, first: 24 })).hits) {
    const record = records[nodeId].find((each) => each.id === id);
    const [tag, created] = [sortValue(record, 'tags', true), sortValue(record, 'created', false)];
    assert.deepEqual(sort, [record.open ?? null, tag ?? null, created ?? null, id]);
  }
  const { hits } = await federation.search({ text: 'river' });
  assert.deepEqual(
    hits.map(({ sort }) => sort),
    hits.map(({ score }) => [score]),
  );
});
