// The integrations on names and requests as users really have them, and on counts that are not exact.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { graphql } from 'graphql';
import { createArrangerFetcher, createSchema } from '../../dist/graphql.js';
import { createFederation } from '../../dist/index.js';
import { createSearchClient } from '../../dist/instantsearch.js';
import { createLocalIndex } from '../../dist/local.js';
import { handlerFor } from '../support/graphql-handler.mjs';
import { listen } from '../support/loopback.mjs';
import { and, leaf } from '../support/sqon.mjs';

async function federate(t, options) {
  const federation = await createFederation(options);
  t.after(() => federation.close());
  return federation;
}

async function federateRecords(t, records) {
  const local = await createLocalIndex();
  await local.load(records);
  return federate(t, { local });
}

const searchIn = async (federation, params, options) =>
  (await createSearchClient(federation, options).search([{ indexName: 'any', params }])).results[0];

test("Arranger's components can show and filter on any column", async (t) => {
  const ask = createArrangerFetcher(
    await federateRecords(t, [
      { 'Sample Type': 'Blood', 性别: '女', 部位: '肺', race___1: 'x' },
      { 'Sample Type': 'Skin', 性别: '女', 部位: '肝', race___1: 'y' },
    ]),
  );
  const run = async (query, variables) => (await ask({ body: { query, variables } })).data.file;
  const { configs } = await run(
    '{ file { configs { facets { aggregations { fieldName displayName } } } } }',
  );
  const facets = configs.facets.aggregations;
  assert.deepEqual(facets.map((each) => each.displayName).sort(), [
    'Race 1',
    'Sample Type',
    '性别',
    '部位',
  ]);
  for (const { fieldName } of facets) {
    const query = `query($f: JSON) { file { hits(filters: $f, sort: { fieldName: "${fieldName}" }) { total edges { node { ${fieldName} } } }
      aggregations { ${fieldName} { buckets { key doc_count } } } } }`;
    const [{ key, doc_count }] = (await run(query, { f: {} })).aggregations[fieldName].buckets;
    const { hits } = await run(query, { f: and(leaf('in', fieldName, [key])) });
    assert.deepEqual([hits.total, hits.edges[0].node[fieldName]], [doc_count, key]);
  }
});

test("a slider's stats ignore its own clause, as in Arranger", async (t) => {
  const ask = createArrangerFetcher(await federateRecords(t, [{ age: 10 }, { age: 70 }]));
  const query =
    'query($f: JSON) { network(filters: $f) { total aggregations { age { stats { min } } } } }';
  const { network } = (await ask({ body: { query, variables: { f: leaf('>=', 'age', 65) } } }))
    .data;
  assert.deepEqual([network.total, network.aggregations.age.stats.min], [1, 10]);
});

test('InstantSearch takes colons, absent levels, parents and own ids', async (t) => {
  const federation = await federateRecords(t, [
    { objectID: 'p1', 'dc:subject': 'a:b', tree: { lvl0: 'A' }, owner: { name: 'Ana', age: 3 } },
    { objectID: 'p2', 'dc:subject': 'c', tree: { lvl0: 'B' } },
  ]);
  const { hits, facets, renderingContent } = await searchIn(federation, {
    facets: ['dc:subject', 'tree.lvl0', 'tree.lvl1'],
    facetFilters: [['dc:subject:a:b']],
    attributesToRetrieve: ['owner'],
  });
  assert.deepEqual(facets, { 'dc:subject': { 'a:b': 1 }, 'tree.lvl0': { A: 1 } });
  assert.deepEqual([hits[0].objectID, hits[0].owner], ['p1', { name: 'Ana', age: 3 }]);
  assert.deepEqual(renderingContent.facetOrdering.facets.order, Object.keys(facets));
});

test('InstantSearch gets the counts of a rating from a node that cannot list numbers', async (t) => {
  const records = [1, 4, 4, 5].map((rating, i) => ({ rating, share: [0, 0.3, 0.6, 1][i] }));
  const server = await listen(handlerFor(await createSchema(await federateRecords(t, records))));
  t.after(server.stop);
  const network = [{ displayName: 'A', graphqlUrl: server.origin, documentType: 'file' }];
  const federation = await federate(t, { network });
  const rated = await searchIn(federation, { facets: ['rating'] });
  assert.deepEqual(
    [rated.facets, rated.exhaustiveFacetsCount],
    [{ rating: { 1: 1, 4: 2, 5: 1 } }, true],
  );
  const shared = await searchIn(federation, { facets: ['share'] });
  assert.deepEqual([shared.facets.share[0], shared.exhaustiveFacetsCount], [undefined, false]);
});

test('a fractional rating on such a node gets its counts or a warning', async (t) => {
  const records = [
    { halves: 1.5, mean: 1, kg: 2.3 },
    { halves: 4.5, mean: 4.37, kg: 3.1 },
    { halves: 4.5, mean: 4.2, kg: 4.7 },
    { halves: 5, mean: 5, kg: 80.1 },
  ];
  const server = await listen(handlerFor(await createSchema(await federateRecords(t, records))));
  t.after(server.stop);
  const network = [{ displayName: 'A', graphqlUrl: server.origin, documentType: 'file' }];
  const federation = await federate(t, { network });
  const halves = await searchIn(federation, { facets: ['halves'] });
  assert.deepEqual(
    [halves.facets.halves, halves.crosstally.complete],
    [{ 1.5: 1, 4.5: 2, 5: 1 }, true],
  );

  const warn = t.mock.method(console, 'warn', () => {});
  const mean = { facets: ['mean'] };
  // It may as well feed a slider, so the search does not fail.
  const { crosstally } = await searchIn(federation, mean, { allowPartial: false });
  assert.equal(crosstally.complete, false);
  assert.match(crosstally.warnings[0], /mean may be too low\. A can measure these numbers/);

  const named = await searchIn(federation, mean, { sliders: ['mean'] });
  const narrowed = await searchIn(federation, { facets: ['kg'], numericFilters: ['kg<=5'] });
  assert.deepEqual([named.crosstally.warnings, narrowed.crosstally.warnings], [[], []]);
  assert.equal(narrowed.exhaustiveFacetsCount, false);
  assert.deepEqual(
    warn.mock.calls.map((call) => /values of "(\w+)"/.exec(call.arguments[0])[1]),
    ['mean', 'kg'],
  );
});

test('no integration passes an inexact total off as exact', async (t) => {
  // Every reply arrives, but the node's list holds more records than its total.
  const answerTo = ({ measure }) =>
    measure === 'terms' ? { buckets: [{ key: 'F', count: 9 }], missing: 0 } : { count: 5 };
  const odd = {
    capabilities: { terms: true },
    discover: () => ({ fields: { sex: 'keyword' } }),
    answer: ({ probes }) => ({ answers: probes.map(answerTo) }),
  };
  const federation = await federate(t, {
    kinds: { odd },
    network: [{ displayName: 'Lyon', kind: 'odd' }],
  });
  const { exhaustive, crosstally } = await searchIn(federation, { facets: ['sex'] });
  assert.deepEqual(exhaustive, { nbHits: false, facetsCount: false });
  assert.match(crosstally.warnings[0], /too low\. Lyon gave numbers that contradict/);

  const schema = await createSchema(federation);
  const counts = 'total complete aggregations { sex { buckets { atMost } } }';
  const silent = await graphql({ schema, source: `{ network { ${counts} } }` });
  assert.deepEqual([silent.data.network, silent.errors[0].extensions.code], [null, 'INEXACT']);
  const told = await graphql({
    schema,
    source: `{ network { ${counts} exact atMost causes { code } } }`,
  });
  const { exact, atMost, causes } = told.data.network;
  assert.deepEqual([exact, atMost, causes[0].code], [false, null, 'inconsistent']);
});

test("a search's totalCount has a bound beside it only if a node that gives records falls short", async (t) => {
  const local = await createLocalIndex();
  await local.load([{ sex: 'F' }]);
  const down = {
    capabilities: { hits: true },
    discover: () => assert.fail('It is down.'),
    answer: () => assert.fail('It is down.'),
  };
  for (const [records, atMost] of [
    [true, null],
    [false, undefined],
  ]) {
    const network = [{ displayName: 'Down', kind: 'down', records }];
    const page = await (await federate(t, { local, kinds: { down }, network })).search();
    assert.deepEqual([page.totalCount, page.totalCountAtMost, page.atMost], [1, atMost, null]);
  }
});

test('a served index reads every expression that the arranger kind writes', async (t) => {
  const keys = [
    'HLA-A*02:01',
    'École*',
    'a|b (c)*',
    '*',
    'set_id:1',
    'a?\\*',
    'Plain',
    'plain',
    'x&.y',
  ];
  const direct = await federateRecords(
    t,
    keys.map((odd) => ({ odd })),
  );
  const server = await listen(handlerFor(await createSchema(direct)));
  t.after(server.stop);
  const network = [{ displayName: 'A', graphqlUrl: server.origin, documentType: 'file' }];
  const served = await federate(t, { network });
  const chosen = [...keys.map((key) => [key]), keys].map((value) =>
    leaf('in', 'odd', value, { literal: true }),
  );
  for (const request of [
    ...[...chosen, leaf('in', 'odd', ['HLA*'])].map((filters) => ({ filters })),
    ...['PLAIN', '*', 'a?', 'A*0', '&.'].map((contains) => ({
      aggregations: { odd: { contains } },
    })),
  ]) {
    const [actual, expected] = await Promise.all([served.query(request), direct.query(request)]);
    const counts = ({ exact, total, aggregations }) => [exact, total, aggregations.odd?.buckets];
    assert.deepEqual(counts(actual), counts(expected), JSON.stringify(request));
  }
});
