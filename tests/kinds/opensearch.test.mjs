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
import { MISSING, NOT_AVAILABLE, directCount } from '../support/direct-count.mjs';
import { listen } from '../support/loopback.mjs';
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

const clause = (op, fieldName, value) => ({ op, content: { fieldName, value } });
const mapped = (properties, records, settings) =>
  loadIndex(server.url, 'mapped', { mappings: { properties }, records, settings });
const totalOf = async (federation, request) =>
  assertComplete(await federation.search(request)).total;

test('field types that the server treats oddly are counted rightly, or not at all', async (t) => {
  const properties = {
    seen: { type: 'date_nanos' },
    label: { type: 'keyword', index: false },
    site: { type: 'constant_keyword', value: 'Lyon' },
    title: { type: 'text', analyzer: 'english' },
    summary: { type: 'text', analyzer: 'english' },
    author: { type: 'text' },
  };
  const records = [
    { seen: '2024-01-31T23:59:59.9995Z', label: 'A "b".c', title: 'rivers', author: 'Will' },
    { seen: '2024-02-01', label: 'a "B"xc', title: 'stones', author: 'Bo' },
    {},
  ].map((record) => ({ ...record, site: 'Lyon' }));
  // OpenSearch 3 does this by default, and then calls whole answers terminated early.
  const settings = { 'search.concurrent_segment_search.mode': 'all' };
  const index = await mapped(properties, records, settings);
  const federation = await federate(t, [entry('a', index)]);

  const aggregations = { site: {}, label: { contains: '"b".' } };
  const { site, label } = assertComplete(await federation.query({ aggregations })).aggregations;
  assert.deepEqual([pairs(site), pairs(label)], [[[NOT_AVAILABLE, 3]], [['A "b".c', 1]]]);
  assert.equal(await totalOf(federation, { filters: clause('in', 'site', ['Lyon']) }), 3);
  assert.equal(await totalOf(federation, { filters: clause('in', 'seen', ['2024-01-31']) }), 1);
  assert.equal(await totalOf(federation, { filters: clause('lte', 'seen', '9999') }), 2);

  for (const text of ['will', 'riv*', 'rivar~', '"the rivers"']) {
    assert.equal(await totalOf(federation, { text }), 1, text);
  }
  const english = await federate(t, [entry('a', index, { textFields: ['title', 'summary'] })]);
  assert.equal(await totalOf(english, { text: 'the river' }), 1);
});

test('scaled, unsigned and mixed numbers page in order, and so do indices that differ', async (t) => {
  const child = { properties: { type: { type: 'keyword' } } };
  const first = await mapped(
    {
      cost: { type: 'scaled_float', scaling_factor: 100 },
      size: { type: 'unsigned_long' },
      n: { type: 'integer' },
      samples: { type: 'nested', ...child },
      visits: { type: 'nested', ...child },
    },
    [
      { id: 'a', cost: 0.07, size: 0, n: 1, samples: [{ type: 'x' }], visits: [{ type: 'x' }] },
      { id: 'b', cost: 0.29, size: 3, n: 2 },
      { id: 'c', cost: 1.1, size: '18446744073709551615', n: 3 },
      { id: 'd' },
    ],
  );
  const second = await mapped({ n: { type: 'long' }, visits: child }, [
    { id: 'e', n: 2 ** 40, visits: [{ type: 'x' }] },
  ]);
  const federation = await federate(t, [entry('a', `${first},${second}`)]);
  const alone = await federate(t, [entry('a', first)]);
  for (const [asked, field, ids] of [
    [federation, 'cost', 'cbade'],
    [federation, 'n', 'ecbad'],
    [alone, 'size', 'cbad'],
  ]) {
    for (const backward of [false, true]) {
      const request = { orderBy: [{ field, direction: 'DESC' }], fields: [] };
      const names = await walk(asked, request, 1, { backward });
      assert.equal(names.map((name) => name.at(-1)).join(''), ids, field);
    }
  }
  assert.equal(await totalOf(federation, { filters: clause('in', 'samples.type', ['x']) }), 1);
  assert.ok(!(await federation.fields()).some(({ name }) => name === 'visits.type'));
});

test('records that stand for several, by _doc_count, make facets incomplete', async (t) => {
  const index = await load({ sex: 'keyword' }, [{ sex: 'F', _doc_count: 20 }, { sex: 'M' }]);
  const federation = await federate(t, [entry('a', index)]);
  const { complete, nodes } = await federation.query({ aggregations: ['sex'] });
  assert.equal(complete, false);
  assert.match(nodes[0].errors, /finds 2 records, but its facets count 21/);
});

test('a redirect that drops the query gives no count of everything', async (t) => {
  const index = await load({ n: 'byte' }, [{}, {}]);
  const moved = await listen(({ url }, response) =>
    response.writeHead(301, { Location: server.url + url }).end(),
  );
  t.after(moved.stop);
  const federation = await federate(t, [entry('a', index, { url: moved.origin })]);
  const { total, complete, nodes } = await federation.query({ filters: clause('gt', 'n', 0) });
  assert.deepEqual([total, complete], [0, false]);
  assert.match(nodes[0].errors, /did not get the query/);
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
    index: await mapped(
      {
        ...mappingsOf(types).properties,
        sample: { type: 'nested', properties: { type: { type: 'keyword' } } },
        sample_count: { type: 'integer' },
      },
      bigs,
    ),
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

  // Arranger would look for this field inside the nested records, and find no values to sort by.
  const misread = await federation.search({ orderBy: [{ field: 'sample_count' }] });
  assert.match(misread.status.errors.toString, /cannot sort by "sample_count"/);

  const request = { orderBy: [{ field: 'big' }], nodesFilter: ['toString'] };
  for (const backward of [false, true]) {
    assert.deepEqual(
      await walk(federation, request, 1, { backward }),
      [2, 0, 1, 3].map((id) => `toString/${id}`),
    );
  }
});
