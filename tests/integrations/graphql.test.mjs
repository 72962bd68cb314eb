// crosstally/graphql over three real Arranger nodes.
import assert from 'node:assert/strict';
import { after, afterEach, before, test } from 'node:test';
import { createFederation, MISSING, NOT_AVAILABLE } from '../../dist/index.js';
import { createArrangerFetcher, createSchema } from '../../dist/graphql.js';
import { graphql as execute } from 'graphql';
import { handlerFor } from '../support/graphql-handler.mjs';
import {
  awkward,
  faults,
  graphql,
  oddKeys,
  startFaultProxy,
  startNetwork,
} from '../servers/index.mjs';
import { assertCounts } from '../support/assert-counts.mjs';
import { directCount } from '../support/direct-count.mjs';
import { listen } from '../support/loopback.mjs';
import { randomFilters } from '../support/random.mjs';

const dataset = awkward();
let servers, proxy, network, federation, fetcher;

before(async () => {
  servers = await startNetwork(dataset, { hub: false });
  const [alpha, ...others] = servers.network.remoteNodes;
  proxy = await startFaultProxy(alpha.graphqlUrl);
  const remoteNodes = [{ ...alpha, graphqlUrl: proxy.url }, ...others];
  network = { remoteNodes: remoteNodes.map((node) => ({ ...node, records: true })) };
  federation = await createFederation({ network, retries: 0 });
  fetcher = createArrangerFetcher(federation);
});
afterEach(() => {
  proxy.clear();
  federation.retry();
});
after(async () => {
  federation?.close();
  await proxy?.stop();
  await servers?.stop();
});

const ask = (query, variables, through = fetcher) => through({ body: { query, variables } });
const leaf = (op, fieldName, value, more) => ({ op, content: { fieldName, value, ...more } });
const all = (...content) => ({ op: 'and', content });
const totalQuery = 'query($f: JSON) { file { hits(filters: $f) { total } } }';

function failAlpha(on = 'count') {
  federation.clearCache();
  proxy.inject(faults.respond({ status: 500 }), { on });
}

/** A federation whose one node is `schema`, served over HTTP. */
async function clientOf(t, schema, settings) {
  const server = await listen(handlerFor(schema));
  const node = { displayName: 'Hub', documentType: 'file', graphqlUrl: server.origin, ...settings };
  const client = await createFederation({ network: [node], retries: 0 });
  t.after(() => (client.close(), server.stop()));
  return client;
}

test('over one node, replies equal those of that Arranger server', async (t) => {
  const [alpha] = servers.network.remoteNodes;
  const alone = await createFederation({ network: [alpha] });
  t.after(() => alone.close());
  const query = `query($f: JSON, $themselves: Boolean) { file {
    hits(filters: $f) { total }
    aggregations(filters: $f, aggregations_filter_themselves: $themselves) {
      status { __typename bucket_count buckets { key key_as_string doc_count } }
      is_public { buckets { key key_as_string doc_count } }
      donor__country { bucket_count buckets(max: 2) { key doc_count } }
      age {
        __typename
        stats { min max count sum avg }
        histogram(interval: 10) { bucket_count buckets { key key_as_string doc_count } }
        range(ranges: [{ from: 40 }, { to: 10 }, { key: "mid", from: 10, to: 40 }]) {
          __typename bucket_count buckets { key doc_count }
        }
      }
      created { histogram(interval: 864000000) { buckets { key key_as_string doc_count } } }
    } } }`;
  const f = all(leaf('in', 'status', ['active', 'draft']), leaf('>=', 'age', 5));
  for (const variables of [{ f: null }, { f }, { f, themselves: true }]) {
    assert.deepEqual(
      await ask(query, variables, createArrangerFetcher(alone)),
      await graphql(alpha.graphqlUrl, query, variables),
    );
  }
});

test('network gives merged buckets and statuses, from one request a node', async () => {
  const filters = all(leaf('in', 'tags', ['red']));
  const nodesFilter = ['alpha', 'gamma'];
  const { data, errors } = await ask(
    `query($filters: JSON, $nodesFilter: [String]) {
      network(filters: $filters, nodesFilter: $nodesFilter, include_missing: false) {
        complete
        nodes { nodeId hits status errors }
        aggregations { status { ...terms } alpha_only { ...terms } gene @skip(if: true) { ...terms } }
      }
    }
    fragment terms on Aggregations { bucket_count buckets { key doc_count } }`,
    { filters, nodesFilter },
  );
  const aggregations = ['status', 'alpha_only'];
  const expected = directCount(dataset, {
    filters,
    nodesFilter,
    aggregations,
    include_missing: false,
  });
  assert.equal(errors, undefined);
  assert.equal(data.network.complete, true);
  for (const name of aggregations) {
    assert.deepEqual(data.network.aggregations[name].buckets, expected.aggregations[name].buckets);
  }
  assert.equal(data.network.aggregations.alpha_only.buckets.at(-1).key, NOT_AVAILABLE);
  assert.deepEqual(data.network.nodes[1], { nodeId: 'beta', hits: 0, status: 'OK', errors: '' });
  assert.equal(data.network.nodes[0].hits + data.network.nodes[2].hits, expected.total);
  const sent = proxy.requests.filter(({ kind }) => kind === 'count');
  assert.equal(sent.length, 1);
  assert.doesNotMatch(sent[0].query, /gene/);
});

test('aliases of one field keep their own arguments', async () => {
  const { data } = await ask(`{ file { aggregations(include_missing: false) {
    gene { few: buckets(max: 2) { key } more: buckets(max: 5) { key } cardinality }
    again: gene { bucket_count }
    age { a: histogram(interval: 50) { buckets { key } } b: histogram(interval: 30) { buckets { key } } }
  } } }`);
  const { gene, again, age } = data.file.aggregations;
  const { buckets } = directCount(dataset, { aggregations: ['gene'], include_missing: false })
    .aggregations.gene;
  const keys = (list) => list.map(({ key }) => key);
  assert.deepEqual(
    [gene.few, gene.more].map(keys),
    [2, 5].map((n) => keys(buckets.slice(0, n))),
  );
  assert.deepEqual([gene.cardinality, again.bucket_count], [buckets.length, buckets.length]);
  assert.deepEqual([age.a.buckets, age.b.buckets].map(keys), [
    ['0', '50'],
    ['0', '30', '60'],
  ]);
});

test("a boolean's bucket key selects its records", async () => {
  const { data } = await ask(
    '{ file { aggregations { is_public { buckets { key doc_count } } } } }',
  );
  const { buckets } = data.file.aggregations.is_public;
  assert.deepEqual(
    buckets.map(({ key }) => key),
    ['1', '0', MISSING],
  );
  for (const { key, doc_count } of buckets) {
    const reply = await ask(totalQuery, { f: all(leaf('in', 'is_public', [key])) });
    assert.equal(reply.data.file.hits.total, doc_count);
  }
});

test('a partial answer carries errors, or is withheld', async () => {
  failAlpha();
  const statuses = [];
  const telling = createArrangerFetcher(federation, {
    onStatus: (status) => statuses.push(status),
  });
  const partial = await ask(
    '{ file { hits { total } } network { nodes { status } } }',
    {},
    telling,
  );
  assert.equal(partial.data.file.hits.total, 500);
  assert.deepEqual(
    partial.data.network.nodes.map(({ status }) => status),
    ['ERROR', 'OK', 'OK'],
  );
  assert.match(partial.errors[0].message, /incomplete\. Alpha: .*500/);
  assert.equal(partial.errors[0].extensions.code, 'INCOMPLETE');
  assert.deepEqual([statuses[0].complete, statuses[0].nodes[0].status], [false, 'ERROR']);

  const withheld = await ask(
    totalQuery,
    {},
    createArrangerFetcher(federation, { allowPartial: false }),
  );
  assert.deepEqual([withheld.data.file.hits, withheld.errors.length], [null, 1]);
});

test("Arranger's components get no partial counts unless somebody hears of them", async () => {
  failAlpha();
  const query = '{ file { hits { total } } }';
  const facets = { body: { query }, endpointTag: 'Arranger-FileAggregations' };
  await assert.rejects(fetcher(facets), /incomplete/);
  await assert.rejects(fetcher({ body: { query: `query ChartsQuery ${query}` } }), /incomplete/);
  for (const options of [{ onStatus() {} }, { allowPartial: true }]) {
    const { data } = await createArrangerFetcher(federation, options)(facets);
    assert.equal(data.file.hits.total, 500);
  }
  assert.equal((await ask(query)).data.file.hits.total, 500);
});

test("Arranger's table waits while counts are withheld, and is then made to ask again", async () => {
  const patient = createArrangerFetcher(federation);
  const body = { query: '{ file { hits { total } } }' };
  const table = { body, endpointTag: 'Arranger-Table' };
  const controller = new AbortController();
  failAlpha();
  let isSettled = false;
  const held = patient(table).finally(() => (isSettled = true));
  const abandoned = patient({ ...table, signal: controller.signal });
  await assert.rejects(patient({ body, endpointTag: 'Arranger-FileAggregations' }), /incomplete/);
  controller.abort();
  await assert.rejects(abandoned, { name: 'AbortError' });
  assert.equal(isSettled, false);

  proxy.clear();
  federation.retry();
  await assert.rejects(held, /incomplete/);
  assert.equal((await patient(table)).errors, undefined);
});

test("one operation's success does not clear another's warning", async () => {
  let status;
  const telling = createArrangerFetcher(federation, { onStatus: (latest) => (status = latest) });
  const run = (name) => ask(`query ${name} { file { hits { total } } }`, {}, telling);
  failAlpha();
  await run('Facets');
  proxy.clear();
  federation.retry();
  await run('Charts');
  assert.deepEqual([status.complete, status.nodes[0].status], [false, 'ERROR']);
  await run('Facets');
  assert.deepEqual([status.complete, status.warnings], [true, []]);
});

test('the bare schema gives partial counts only beside the status of the nodes', async (t) => {
  const schema = await createSchema(federation);
  failAlpha();
  const counts = 'aggregations { status { bucket_count } }';
  const silent = await execute({ schema, source: `{ network { ${counts} } }` });
  assert.equal(silent.data.network.aggregations.status.bucket_count, null);
  assert.match(silent.errors[0].message, /incomplete/);
  const told = await execute({ schema, source: `{ network { ${counts} complete } }` });
  assert.deepEqual([told.errors, told.data.network.complete], [undefined, false]);

  const { complete, total } = await (await clientOf(t, schema)).query();
  assert.deepEqual([complete, total], [false, 0]);
});

test("a down node's fields can be asked for, but are not shown to the next user", async () => {
  const own = createArrangerFetcher(federation);
  const listing = `{ file { configs { extended } } __type(name: "fileAggregations") { fields { name } } }`;
  assert.match(JSON.stringify(await ask(listing, {}, own)), /alpha_only/);
  failAlpha('all');
  assert.doesNotMatch(JSON.stringify(await ask(listing, {}, own)), /alpha_only/);

  const query = `{ file { ...counts hits(first: 1) { edges { node { alpha_only lost { age } } } } } }
    fragment counts on file { aggregations {
      alpha_only { buckets { key } } lost__age { not_available }
    } }`;
  const { data, errors } = await ask(query, {}, own);
  assert.deepEqual(data.file, {
    aggregations: {
      alpha_only: { buckets: [{ key: NOT_AVAILABLE }] },
      lost__age: { not_available: 500 },
    },
    hits: { edges: [{ node: { alpha_only: null, lost: { age: null } } }] },
  });
  assert.equal(errors[0].extensions.code, 'INCOMPLETE');
  proxy.clear();
  federation.retry();
  assert.match((await ask(query, {}, own)).errors[0].message, /Cannot query field "lost/);
});

test('a status that a directive skips does not excuse partial counts', async () => {
  const schema = await createSchema(federation);
  failAlpha('all');
  const source =
    'query($on: Boolean!) { search(first: 0) { totalCount complete @include(if: $on) } }';
  const run = (on) => execute({ schema, source, variableValues: { on } });
  assert.equal((await run(true)).data.search.complete, false);
  assert.match((await run(false)).errors[0].message, /incomplete/);
});

test('counts past 2^31 stay exact', async () => {
  federation.clearCache();
  let inflated;
  const inflate = ({ data: { file } }) => {
    file.hits.total += 2 ** 40;
    file.aggregations.alpha_only.buckets[0].doc_count += 2 ** 40;
    inflated = file.aggregations.alpha_only.buckets[0].doc_count;
  };
  proxy.inject(faults.rewrite(inflate), { on: 'count' });
  const { data, errors } = await ask(
    '{ network { nodes { hits } aggregations { alpha_only { buckets { doc_count } } } } }',
  );
  federation.clearCache();
  assert.equal(errors, undefined);
  assert.equal(data.network.nodes[0].hits, 2 ** 40 + 400);
  assert.equal(data.network.aggregations.alpha_only.buckets[0].doc_count, inflated);
});

test('configs follow the layout options, under any document type', async () => {
  const options = {
    documentType: 'sample',
    facets: ['donor__gender', 'description', 'age'],
    displayNames: { age: 'Years' },
  };
  const query = '{ sample { configs { facets { aggregations { fieldName displayName } } } } }';
  const { data } = await ask(query, {}, createArrangerFetcher(federation, options));
  assert.deepEqual(data.sample.configs.facets.aggregations, [
    { fieldName: 'donor__gender', displayName: 'Donor Gender' },
    { fieldName: 'age', displayName: 'Years' },
  ]);
});

test('edges hold the records of all nodes, in order', async () => {
  const { data, errors } = await ask(`{ file {
    hits(first: 5, offset: 2, sort: [{ fieldName: "balance", order: desc }]) {
      total edges { node { ...record } }
    } } }
    fragment record on fileNode { id nodeId balance donor { country } }`);
  assert.equal(errors, undefined);
  const records = dataset.nodes.flatMap(({ nodeId, records }) =>
    records.map((record) => ({ nodeId, ...record })),
  );
  const nodes = data.file.hits.edges.map(({ node }) => node);
  const balances = records.flatMap(({ balance }) => balance ?? []).sort((a, b) => b - a);
  assert.deepEqual(
    [data.file.hits.total, nodes.map(({ balance }) => balance)],
    [900, balances.slice(2, 7)],
  );
  for (const node of nodes) {
    const { nodeId, donor } = records.find(({ id }) => id === node.id);
    assert.deepEqual([node.nodeId, node.donor.country], [nodeId, donor.country ?? null]);
  }
});

test('mistakes are named in errors, and an abort rejects', async () => {
  const errorOf = async (f) => (await ask(totalQuery, { f })).errors[0];
  const unknown = await errorOf(all(leaf('in', 'staus', ['x'])));
  assert.match(unknown.message, /"status"/);
  assert.equal(unknown.extensions.code, 'unknown_field');
  assert.match((await errorOf({ op: 'nope', content: [] })).message, /no SQON operator/);
  for (const value of ['a|b(*){0}', '[a-z]+(*){0}', '\\d(*){0}', 'a.{0,}([)-+]&[^)+])(*){0}']) {
    assert.match((await errorOf(all(leaf('in', 'odd', [value])))).message, /regular expression/);
  }
  assert.match((await fetcher({})).errors[0].message, /body with a query/);
  assert.throws(
    () => createArrangerFetcher(federation, { documentType: 'my-type' }),
    /documentType/,
  );
  const aborted = fetcher({ body: { query: totalQuery }, signal: AbortSignal.abort() });
  await assert.rejects(aborted, { name: 'AbortError' });
});

test('reads a choice among literal keys, as written for one nested child', async () => {
  const expression = '(two([)-+]&[^)+])stars([)-+]&[^)+])()|a\\|b\\ \\(c\\)()|())(*){0}';
  const { data } = await ask(totalQuery, { f: all(leaf('in', 'odd', [expression])) });
  const filters = leaf('in', 'odd', ['two*stars*', 'a|b (c)', ''], { literal: true });
  assert.equal(data.file.hits.total, directCount(dataset, { filters }).total);
});

for (const allowGet of [true, false]) {
  test(`serves as an arranger node, by ${allowGet ? 'GET' : 'POST'}`, async (t) => {
    const client = await clientOf(t, await createSchema(federation), { allowGet });
    const fields = ['status', 'tags', 'odd', 'odd_list', 'is_public', 'age', 'balance', 'created'];
    const draw = randomFilters(dataset, allowGet ? 1 : 2, { fields });
    const aggregations = {
      odd: {},
      is_public: {},
      gene: { top: 3 },
      age: { stats: true, histogram: { interval: 7 }, ranges: [{ to: 18 }] },
    };
    const keys = oddKeys.map((key) => leaf('in', 'odd', [key], { literal: true }));
    const patterns = ['HLA-A*', '*\\*', '[x]*?', '*🧬', 'set_id:*'].map((glob) =>
      leaf('in', 'odd', [glob]),
    );
    const requests = [
      ...(allowGet ? [...keys, ...patterns].map((filters) => ({ filters })) : []),
      ...Array.from({ length: 6 }, () => ({ filters: draw(), aggregations })),
    ];
    for (const request of requests) {
      const { total, aggregations } = directCount(dataset, request);
      assertCounts(await client.query(request), { complete: true, total, aggregations }, request);
    }
  });
}
