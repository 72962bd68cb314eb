// The opensearch kind, against a real server.
import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { createFederation } from '../../dist/index.js';
import {
  awkward,
  loadDataset,
  loadIndex,
  mappingsOf,
  startArranger,
  startOpenSearch,
} from '../servers/index.mjs';
import { assertCounts } from '../support/assert-counts.mjs';
import { startBrowser } from '../support/browser.mjs';
import { MISSING, directCount } from '../support/direct-count.mjs';
import { randomFilters } from '../support/random.mjs';
import { assertComplete, namesOf, walk } from './support/paging.mjs';

// Beta stores `stage` as a number, which this kind can list but the oracle takes as not available.
const dataset = awkward();
for (const node of dataset.nodes) delete node.mappings.properties.stage;
for (const node of dataset.nodes) node.mappings.dynamic = false;

let server, network;
const entry = (nodeId, index, more) => ({
  nodeId,
  displayName: nodeId,
  kind: 'opensearch',
  url: server.url,
  index,
  records: true,
  ...more,
});

before(async () => {
  server = await startOpenSearch();
  const indices = await loadDataset(server.url, dataset);
  network = dataset.nodes.map(({ nodeId, name, fieldMap, valueMap }) =>
    entry(nodeId, indices[nodeId], { displayName: name, fieldMap, valueMap }),
  );
});
after(() => server?.stop());

async function federate(t, nodes, options) {
  const federation = await createFederation({ network: nodes, ...options });
  t.after(() => federation.close());
  return federation;
}

const load = (fields, records) =>
  loadIndex(server.url, 'small', { mappings: mappingsOf(fields), records });
const pairs = ({ buckets }) => buckets.map(({ key, doc_count }) => [key, doc_count]);

const aggregations = {
  odd_list: { byNode: true },
  gene: { top: 5 },
  barcode: { contains: 'c1', cardinality: true },
  consented: {},
  assays: {},
  donor__gender: {},
  'samples.type': {},
  age: { stats: true, histogram: { interval: 7 }, ranges: [{ to: 18 }, { from: 18 }] },
  readings: { stats: true, histogram: { interval: 5 } },
  'samples.weight': { stats: true, histogram: { interval: 10 } },
  visits: { histogram: { interval: 'month' } },
  born: { stats: true, histogram: { interval: 'year' } },
  updated: { histogram: { interval: 864_000_000 } },
};

test('every aggregation equals a direct count, under random filters', async (t) => {
  const federation = await federate(t, network);
  const nextFilter = randomFilters(dataset, 11);
  for (const filters of [null, ...Array.from({ length: 25 }, nextFilter)]) {
    // Only Arranger has stored sets.
    if (JSON.stringify(filters).includes('"set_id:')) continue;
    const request = { filters, aggregations };
    const result = assertComplete(await federation.query(request));
    assertCounts(result, directCount(dataset, request), filters);
    assert.ok(Object.values(result.aggregations).every(({ exact }) => exact));
  }
});

test('Chromium counts and searches across origins', async (t) => {
  const browser = await startBrowser();
  t.after(browser.stop);
  const { page, errors } = await browser.openPage();
  const search = { text: 'tumour', first: 7, highlight: true, orderBy: [{ field: 'created' }] };
  const [counts, found] = await page.evaluate(
    async ([options, query, request]) => {
      const federation = await (await import('/dist/index.js')).createFederation(options);
      return [await federation.query(query), await federation.search(request)];
    },
    [{ network }, { aggregations: ['status', 'age'] }, search],
  );
  assertCounts(assertComplete(counts), directCount(dataset, { aggregations: ['status', 'age'] }));
  assert.equal(found.hits.length, 7);
  assert.deepEqual(found.hits, (await (await federate(t, network)).search(search)).hits);
  assert.deepEqual(errors, []);
});

test('numbers are listed by value, and 64-bit ones stay intact', async (t) => {
  const [low, high] = ['9007199254740992', '9007199254740993'];
  const federation = await federate(t, [
    entry(
      'a',
      await load({ big: 'long', n: 'float' }, [
        { big: high, n: 0.1 },
        { big: low, n: 2 },
        { n: 2 },
      ]),
    ),
    entry('b', await load({ big: 'long', n: 'integer' }, [{ big: high, n: 2 }])),
  ]);
  const { big, n } = (await federation.query({ aggregations: { big: { top: 5 }, n: { top: 5 } } }))
    .aggregations;
  assert.deepEqual(pairs(big), [
    [high, 2],
    [low, 1],
    [MISSING, 1],
  ]);
  assert.deepEqual(pairs(n), [
    ['2', 3],
    ['0.1', 1],
  ]);
  assert.equal(
    (
      await federation.query({
        filters: { op: 'in', content: { fieldName: 'big', value: [high] } },
      })
    ).total,
    2,
  );
  assert.deepEqual(await walk(federation, { orderBy: [{ field: 'big' }] }, 1), [
    'a/1',
    'a/0',
    'b/0',
    'a/2',
  ]);
});

test('a list longer than one reply may hold comes whole', async (t) => {
  const records = Array.from({ length: 70 }, (_, i) => ({
    code: Array.from({ length: 1000 }, (_, j) => `c${i * 1000 + j}`),
  }));
  const federation = await federate(t, [
    entry('a', await load({ code: 'keyword' }, [...records, {}])),
  ]);
  const { code } = assertComplete(
    await federation.query({ aggregations: { code: { cardinality: true } } }),
  ).aggregations;
  assert.deepEqual(
    [code.cardinality, code.exact, code.buckets.at(-1)],
    [70_000, true, { key: MISSING, doc_count: 1 }],
  );
});

test('a page far past the result window asks what the first does', async (t) => {
  const index = await load(
    { n: 'integer' },
    Array.from({ length: 10_100 }, (_, n) => ({ n })),
  );
  const bodies = [];
  const fetch = (url, init) => {
    if (init.body) bodies.push(JSON.parse(init.body));
    return globalThis.fetch(url, init);
  };
  const federation = await federate(t, [entry('a', index)], { fetch });
  const request = { orderBy: [{ field: 'n' }], fields: [] };
  await federation.search({ ...request, first: 10 });
  const { pageInfo } = await federation.search({ ...request, offset: 9990, first: 10 });
  const deep = await federation.search({ ...request, first: 10, after: pageInfo.endCursor });
  assert.equal(deep.hits[0].id, '10000');
  assert.deepEqual(bodies.at(-1), { ...bodies[0], search_after: [9999, '9999', index] });
});

test('a pattern that fits no index fails its node, and is no count of zero', async (t) => {
  for (const more of [{}, { fields: { n: 'integer' } }]) {
    const federation = await federate(t, [entry('a', 'no-such-index-*', more)]);
    const { complete, nodes } = await federation.query();
    assert.equal(complete, false);
    assert.match(nodes[0].errors, /no open index/);
  }
});

test('paging keeps records of two indices that share an id', async (t) => {
  const indices = [await load({ n: 'byte' }, [{}, {}]), await load({ n: 'byte' }, [{}, {}, {}])];
  const federation = await federate(t, [entry('a', indices.join())]);
  for (const backward of [false, true]) {
    const names = await walk(federation, {}, 1, { backward });
    assert.deepEqual(names, ['a/0', 'a/0', 'a/1', 'a/1', 'a/2']);
  }
});

test("a float's extremes are as written, so they select a double's equal values", async (t) => {
  const federation = await federate(t, [
    entry('a', await load({ n: 'float' }, [{ n: 0.1 }, { n: 0.3 }])),
    entry('b', await load({ n: 'double' }, [{ n: 0.3 }])),
  ]);
  const { min, max } = (await federation.query({ aggregations: ['n'] })).aggregations.n.stats;
  assert.deepEqual([min, max], [0.1, 0.3]);
  const filters = { op: 'gte', content: { fieldName: 'n', value: max } };
  assert.equal((await federation.query({ filters })).total, 2);
});

test('dynamically mapped text sorts by its keyword twin, and textFields chooses the fields', async (t) => {
  const index = await loadIndex(server.url, 'dynamic', {
    records: [
      { title: 'b a', note: 'x' },
      { title: 'a z', note: 'b' },
    ],
  });
  const { hits } = await (
    await federate(t, [entry('a', index)])
  ).search({ text: 'b', orderBy: [{ field: 'title' }] });
  assert.deepEqual(
    hits.map(({ fields }) => fields),
    [
      { title: 'a z', note: 'b' },
      { title: 'b a', note: 'x' },
    ],
  );
  const chosen = await federate(t, [entry('a', index, { textFields: ['title.keyword'] })]);
  assert.deepEqual(namesOf(await chosen.search({ text: 'B' })), ['a/0']);
});

test('merges with Arranger: missing values, means, odd keys and large numbers', async (t) => {
  const types = { sex: 'keyword', age: 'integer', big: 'long' };
  const bigs = [
    { big: 2 ** 60, age: 10 },
    { big: 2 ** 61 },
    { sex: '__proto__', big: 1 },
    { sex: 'constructor' },
  ];
  const arranger = await startArranger({
    opensearchUrl: server.url,
    index: await load(types, bigs),
  });
  t.after(arranger.stop);
  const federation = await federate(t, [
    {
      displayName: 'toString',
      graphqlUrl: arranger.graphqlUrl,
      documentType: 'record',
      records: true,
    },
    entry('b', await load(types, [{ age: 20 }, { age: 20 }, { age: 20 }, { sex: '__proto__' }])),
    entry('empty', await load(types, [])),
  ]);
  const { sex, age } = (
    await federation.search({ aggregations: { sex: { byNode: true }, age: {} } })
  ).aggregations;
  assert.deepEqual(pairs(sex), [
    ['__proto__', 2],
    ['constructor', 1],
    [MISSING, 5],
  ]);
  assert.deepEqual(sex.buckets[2].byNode, { b: 3, toString: 2 });
  assert.deepEqual([age.stats.avg, age.stats.min], [17.5, 10]);
  const filters = { op: 'in', content: { fieldName: 'sex', value: [MISSING] } };
  assert.equal((await federation.search({ filters })).totalCount, 5);

  const request = { orderBy: [{ field: 'big' }], nodesFilter: ['toString'] };
  for (const backward of [false, true]) {
    assert.deepEqual(
      await walk(federation, request, 1, { backward }),
      [2, 0, 1, 3].map((id) => `toString/${id}`),
    );
  }
});
