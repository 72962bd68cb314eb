// Records through the integrations: `top_hits`, filters on `_id`, and lists of objects. Arranger
// and OpenSearch are real servers.
import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { nodeOf, serveGraphql } from '../../demo/showcase/own-nodes.mjs';
import { createArrangerFetcher } from '../../dist/graphql.js';
import { createFederation } from '../../dist/index.js';
import { createSearchClient } from '../../dist/instantsearch.js';
import { createLocalIndex } from '../../dist/local.js';
import { awkward, graphql, loadIndex, mappingsOf, startNetwork } from '../servers/index.mjs';
import { and, leaf, not } from '../support/sqon.mjs';

const dataset = awkward();
// By default, only the older Arranger of Gamma lets a query reach into nested records.
const [, , { records }] = dataset.nodes;
let servers, alpha, gamma;
before(async () => {
  servers = await startNetwork(dataset, { hub: false });
  alpha = { ...servers.network.remoteNodes[0], records: true };
  gamma = { ...servers.network.remoteNodes[2], records: true };
});
after(() => servers?.stop());

async function federate(t, options) {
  const federation = await createFederation(options);
  t.after(() => federation.close());
  return federation;
}

async function fetcherOver(t, ...network) {
  const fetcher = createArrangerFetcher(await federate(t, { network }));
  return (query, variables) => fetcher({ body: { query, variables } });
}

const idsOf = (...numbers) => numbers.map((number) => `alpha-${number}`);

test("a filter on _id gives Arranger's own answer", async (t) => {
  const ask = await fetcherOver(t, alpha);
  const query = `query($f: JSON) { file {
    hits(filters: $f, first: 3, sort: { fieldName: "_id", order: asc }) { total edges { node { id } } }
    aggregations(filters: $f) { age { stats { count min max } } } } }`;
  const some = leaf('in', '_id', [...idsOf(3, 17, 250), 'nobody']);
  for (const f of [
    and(some),
    and(leaf('not-in', '_id', idsOf(0, 1))),
    and(not(some), leaf('in', 'samples.type', ['DNA'])),
    and({ op: 'or', content: [some, leaf('in', 'donor.country', ['Peru'])] }),
  ]) {
    const [ours, theirs] = await Promise.all([
      ask(query, { f }),
      graphql(alpha.graphqlUrl, query, { f }),
    ]);
    assert.deepEqual(JSON.parse(JSON.stringify(ours)), theirs);
  }
  const { errors } = await ask(query, { f: and(leaf('in', '_id', ['alpha-*'])) });
  assert.match(errors[0].message, /_id must list whole ids/);
});

test('a node that gives no records is never asked about an id', async (t) => {
  const bodies = [];
  const federation = await federate(t, {
    network: [alpha, servers.network.remoteNodes[1]],
    fetch: (url, init) => (url !== alpha.graphqlUrl && bodies.push(init.body), fetch(url, init)),
  });
  const { total, undecided, nodes } = await federation.query({
    filters: leaf('in', '_id', ['alpha-1', 'beta-1']),
  });
  assert.deepEqual([total, undecided, nodes[1].missingFields], [1, 300, ['_id']]);
  assert.ok(bodies.length > 0 && !bodies.some((body) => body.includes('beta-1')));
  await assert.rejects(federation.query({ aggregations: ['_id'] }), { code: 'unknown_field' });
});

test('a served file takes ids only if it gives its records', async (t) => {
  const people = Array.from({ length: 20 }, (_, i) => ({ sex: i % 2 ? 'M' : 'F' }));
  for (const gives of [true, false]) {
    const node = await nodeOf({ sex: 'keyword' }, people, { records: gives });
    const server = await serveGraphql(() => node);
    t.after(server.stop);
    const graphqlUrl = `${server.origin}/graphql`;
    const filters = and(leaf('in', '_id', ['#1', '#2']));
    const network = [{ displayName: 'A', documentType: 'strike', graphqlUrl, records: true }];
    const { total, complete } = await (await federate(t, { network })).query({ filters });
    assert.deepEqual([total, complete], gives ? [2, true] : [0, false]);
    const query = 'query($filters: JSON) { strike { hits(filters: $filters) { total } } }';
    const { data, errors } = await graphql(graphqlUrl, query, { filters });
    if (gives) assert.equal(data.strike.hits.total, 2);
    else assert.match(errors[0].message, /offers no field "_id"/);
  }
});

test("top_hits gives Arranger's own answer where a bucket has one record", async (t) => {
  const ask = await fetcherOver(t, gamma);
  const one = records.find(({ samples }) => new Set(samples?.map(({ type }) => type)).size === 3);
  const query = `query($f: JSON) { file { aggregations(filters: $f, include_missing: false) {
    status { buckets { key top_hits(_source: ["donor.count*", "age", "samples.type", "none"], size: 2) } }
    is_public { buckets { key top_hits(_source: ["age"]) } }
    samples__type { buckets { key top_hits(_source: ["samples.type", "samples.weight"]) } } } } }`;
  const f = and(leaf('in', '_id', [one.id]));
  const [ours, theirs] = await Promise.all([
    ask(query, { f }),
    graphql(gamma.graphqlUrl, query, { f }),
  ]);
  assert.deepEqual(JSON.parse(JSON.stringify(ours)), theirs);
});

test("top_hits comes from a bucket's own records, and only from nodes that give them", async (t) => {
  const query = `query($f: JSON) { file { aggregations(filters: $f) {
    donor__country { buckets { key top_hits(_source: ["donor", "age"]) } } } } }`;
  // The facet ignores its own clause.
  const f = and(leaf('in', 'donor.country', ['Peru']), leaf('>=', 'age', 30));
  const bucketsOver = async (...nodes) => {
    const { data, errors } = await (await fetcherOver(t, ...nodes))(query, { f });
    assert.equal(errors, undefined);
    return data.file.aggregations.donor__country.buckets;
  };
  const buckets = await bucketsOver(alpha, servers.network.remoteNodes[1]);
  assert.deepEqual({ ...buckets.pop() }, { key: '__missing__', top_hits: null });
  assert.equal(buckets.length, 4);
  for (const { key, top_hits } of buckets) {
    assert.ok(top_hits.donor.country === key && top_hits.age >= 30);
  }
  const withheld = await bucketsOver({ ...alpha, records: false });
  assert.deepEqual(
    withheld.slice(0, 4).map(({ top_hits }) => top_hits),
    [{}, {}, {}, {}],
  );
});

const patients = [
  {
    id: '1',
    visits: [
      { kg: 70, notes: ['fasting'] },
      { kg: 72, ward: { name: 'B' }, drugs: [{ name: 'x' }, { name: 'y', mg: 5 }] },
      { ward: { name: 'C' }, notes: ['late', 'calm'] },
    ],
    likes: { foods: ['figs', 'rye'], towns: ['Oslo', 'Lyon'] },
  },
  { id: '2', visits: { kg: [1, 2] }, likes: [{ foods: 'figs' }] },
  { id: '3', care: { stays: [{ days: 2 }] } },
];

async function hitsOf(federation, params = {}) {
  const { results } = await createSearchClient(federation).search([{ indexName: 'any', params }]);
  assert.deepEqual(results[0].crosstally.warnings, []);
  return results[0].hits;
}

const ownMembers = (hit) =>
  Object.fromEntries(Object.entries(hit).filter(([name]) => !/^_|^objectID$/.test(name)));

test('InstantSearch gets lists of objects as a local index was given them', async (t) => {
  const local = await createLocalIndex();
  const federation = await federate(t, { local });
  // Each load replaces the records of the last.
  await local.load(
    patients.map(({ id }) => ({ id, visits: [{ kg: 1 }], likes: [{ foods: 'x' }] })),
  );
  for (const source of [patients, JSON.stringify(patients)]) {
    await local.load(source);
    assert.deepEqual((await hitsOf(federation)).map(ownMembers), patients);
  }
  const [{ _highlightResult }] = await hitsOf(federation);
  assert.deepEqual(
    _highlightResult.visits.map(({ ward }) => ward?.name.value),
    [undefined, 'B', 'C'],
  );
});

test('InstantSearch gets lists of objects as OpenSearch and Arranger hold them', async (t) => {
  const mappings = mappingsOf({ visits: 'nested' });
  const url = servers.opensearchUrl;
  const index = await loadIndex(url, 'patients', { records: patients, mappings });
  const network = [{ displayName: 'A', kind: 'opensearch', url, index, records: true }];
  assert.deepEqual((await hitsOf(await federate(t, { network }))).map(ownMembers), patients);

  const params = { attributesToRetrieve: ['samples'], hitsPerPage: 50 };
  const given = (list) => JSON.parse(JSON.stringify(list ?? [], (_, value) => value ?? undefined));
  for (const { objectID, samples = [] } of await hitsOf(
    await federate(t, { network: [gamma] }),
    params,
  )) {
    const record = records.find(({ id }) => `gamma/${id}` === objectID);
    assert.deepEqual(
      samples,
      given(record.samples).filter((each) => Object.keys(each).length > 0),
    );
  }
});
