// Checks the oracle against real nodes, on the requests that Arranger answers correctly.
import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';
import { assertCounts } from '../support/assert-counts.mjs';
import { MISSING, NOT_AVAILABLE, directCount } from '../support/direct-count.mjs';
import { networkView } from '../support/network-view.mjs';
import { randomFilters } from '../support/random.mjs';
import * as servers from './index.mjs';

const { graphql, mappingsOf } = servers;
const counts = (buckets) => new Map(buckets.map((bucket) => [bucket.key, bucket.doc_count]));
const and = (...content) => ({ op: 'and', content });
const leaf = (op, fieldName, value, extra) => ({ op, content: { fieldName, value, ...extra } });

let opensearch;
before(async () => (opensearch = await servers.startOpenSearch()));
after(() => opensearch?.stop());

describe('the awkward nodes', () => {
  const dataset = servers.awkward();
  let running;
  before(async () => {
    running = await servers.startNetwork(dataset, { hub: false, opensearchUrl: opensearch.url });
  });
  after(() => running?.stop());

  /** Asks node `i`, and gives a dataset of that node alone, under its own names and types. */
  async function ask(i, filters, selection) {
    const { data, errors } = await graphql(
      running.network.remoteNodes[i].graphqlUrl,
      `query($filters: JSON) { file { hits(filters: $filters) { total }
        aggregations(filters: $filters, aggregations_filter_themselves: true) { ${selection} } } }`,
      { filters },
    );
    assert.equal(errors?.[0].message, undefined, JSON.stringify(filters));
    return data.file;
  }
  const alone = (i) => ({ nodes: [{ ...dataset.nodes[i], fieldMap: {}, valueMap: {} }] });

  for (const [i, { nodeId }] of dataset.nodes.entries()) {
    test(`${nodeId} agrees with the oracle on random filters`, async () => {
      // ISO bounds do not fit the dates with a format of their own.
      const fields = [...networkView(alone(i)).types]
        .filter(([name, type]) => type !== 'text' && !['updated', 'born'].includes(name))
        .map(([name]) => name);
      const nextFilter = randomFilters(alone(i), i, { fields, portable: true });
      const facets = ['odd', 'tags', 'gene', 'donor__country'];
      const numbers = ['size', 'purity', 'readings', 'updated', 'born'];
      const selection = [
        ...facets.map((name) => `${name} { buckets { key doc_count } }`),
        ...numbers.map((name) => `${name} { stats { count min max sum avg } }`),
      ].join(' ');

      for (let round = 0; round < 40; round++) {
        const filters = nextFilter();
        const { hits, aggregations } = await ask(i, filters, selection);
        const expected = directCount(alone(i), {
          filters,
          aggregations: [...facets, ...numbers],
          aggregations_filter_themselves: true,
        });
        assertCounts(hits.total, expected.total, filters);
        for (const name of facets) {
          assertCounts(aggregations[name].buckets, expected.aggregations[name].buckets, filters);
        }
        for (const name of numbers) {
          assertCounts(aggregations[name].stats, expected.aggregations[name].stats, filters);
        }
      }
    });
  }

  test('pivots, absence and wildcards agree', async () => {
    const onOneSample = [leaf('in', 'samples.type', ['DNA']), leaf('gte', 'samples.weight', 20)];
    for (const filters of [
      { ...and(...onOneSample), pivot: 'samples' },
      and(leaf('not-in', 'samples.type', [MISSING])),
      and(leaf('in', 'tags', [MISSING])),
      and(leaf('in', 'odd', ['HLA-A*02:01'])),
      and(leaf('between', 'created', ['2023-12-01', '2023-12-31'])),
    ]) {
      const { hits } = await ask(0, filters, 'status { bucket_count }');
      assertCounts(hits.total, directCount(alone(0), { filters }).total, filters);
    }
  });

  test('nested buckets, histograms and ranges agree', async () => {
    const { aggregations: actual } = await ask(
      0,
      null,
      `samples__type { buckets { key doc_count } }
       readings { histogram(interval: 7) { buckets { key doc_count } } }
       age { range(ranges: [{ from: 0, to: 18 }]) { buckets { doc_count } } }`,
    );
    const { aggregations: expected } = directCount(alone(0), {
      aggregations: {
        samples__type: {},
        readings: { histogram: { interval: 7 } },
        age: { ranges: [{ from: 0, to: 18 }] },
      },
    });
    // Arranger's own missing bucket is of the records in which some child has no value.
    const values = ({ buckets }) => counts(buckets.filter(({ key }) => key !== MISSING));
    assert.deepEqual(values(actual.samples__type), values(expected.samples__type));
    assert.deepEqual(actual.readings.histogram, expected.readings.histogram);
    assert.equal(actual.age.range.buckets[0].doc_count, expected.age.ranges.buckets[0].doc_count);
  });

  test('only the production node refuses introspection', async () => {
    for (const { nodeId, graphqlUrl } of running.network.remoteNodes) {
      const { errors } = await graphql(graphqlUrl, '{ __type(name: "fileAggregations") { name } }');
      assert.equal(errors !== undefined, nodeId === 'beta');
    }
  });

  test('in the oracle, filtering on any bucket selects its records', () => {
    const names = ['odd', 'consented', 'stage', 'note', 'assays', 'donor.gender', 'samples.type'];
    const { aggregations } = directCount(dataset, { aggregations: names });
    for (const name of names) {
      for (const { key, doc_count } of aggregations[name].buckets) {
        const filters = leaf('in', name, [key], { literal: true });
        assertCounts(directCount(dataset, { filters }).total, doc_count, filters);
      }
    }
    assert.equal(counts(aggregations.stage.buckets).get(NOT_AVAILABLE), 300);
  });

  test('in the oracle, a random filter and its negation share out the records', () => {
    const nextFilter = randomFilters(dataset, 1);
    for (let round = 0; round < 100; round++) {
      const filters = nextFilter();
      const rest = directCount(dataset, { filters: { op: 'not', content: [filters] } });
      assertCounts(directCount(dataset, { filters }).total + rest.total, 900, filters);
    }
  });
});

test("Arranger's hub agrees with the oracle on the wildlife strikes", async (t) => {
  const dataset = await servers.birdstrikes();
  const { hubUrl, stop } = await servers.startNetwork(dataset, { opensearchUrl: opensearch.url });
  t.after(stop);

  for (const [filters, names] of [
    [null, ['wildlife__species', 'speed_band', 'weekday']],
    [and(leaf('in', 'season', ['Winter'])), ['wildlife__species', 'season']],
  ]) {
    const selection = names.map((name) => `${name} { buckets { key doc_count } }`).join(' ');
    const { data, errors } = await graphql(
      hubUrl,
      `query($filters: JSONObject) { network(filters: $filters) { aggregations { ${selection} } } }`,
      { filters },
    );
    assert.equal(errors?.[0].message, undefined);
    const { aggregations } = directCount(dataset, { filters, aggregations: names });
    for (const name of names) {
      const { buckets } = data.network.aggregations[name];
      assert.deepEqual(counts(buckets), counts(aggregations[name].buckets));
    }
  }
});

test('a scratch node changes its schema at the same URL', async (t) => {
  const content = (name) => ({
    records: [{ [name]: 'a' }],
    mappings: mappingsOf({ [name]: 'keyword' }),
  });
  const node = await servers.startNode({ ...content('before'), opensearchUrl: opensearch.url });
  t.after(node.stop);
  await node.replace(content('after'));

  const query = '{ record { aggregations { after { bucket_count } } } }';
  const { data } = await graphql(node.graphqlUrl, query);
  assert.equal(data.record.aggregations.after.bucket_count, 1);
});

test('two loaders of one index both see all its records once', async (t) => {
  const [node] = servers.awkward(Date.now()).nodes;
  const load = () => servers.loadIndex(opensearch.url, 'race', node);
  const [index, other] = await Promise.all([load(), load()]);
  t.after(() => servers.dropIndex(opensearch.url, index));

  assert.equal(index, other);
  const { count } = await (await fetch(`${opensearch.url}/${index}/_count`)).json();
  assert.equal(count, node.records.length);
});

describe('the fault proxy', () => {
  const { faults } = servers;
  const query = '{ record { hits { total } } }';
  let node, proxy;
  before(async () => {
    const content = { records: [{ a: 'x' }], mappings: mappingsOf({ a: 'keyword' }) };
    node = await servers.startNode({ ...content, opensearchUrl: opensearch.url });
    proxy = await servers.startFaultProxy(node.graphqlUrl);
  });
  after(() => Promise.all([proxy?.stop(), node?.stop()]));

  function getWith(fault, options) {
    proxy.clear();
    proxy.inject(fault, { times: 1 });
    return fetch(`${proxy.url}?${new URLSearchParams({ query })}`, options);
  }

  test('tells discovery from counting', async () => {
    proxy.inject(faults.respond({ status: 503, body: {} }), { on: 'discovery' });
    await graphql(proxy.url, '{ record { configs { extended } } }');
    await graphql(proxy.url, query);
    const seen = proxy.requests.map(({ kind, status }) => `${kind} ${status}`);
    assert.deepEqual(seen, ['discovery 503', 'count 200']);
  });

  test('changes replies', async () => {
    const rewritten = await getWith(faults.rewrite(({ data }) => data.record));
    assert.deepEqual(await rewritten.json(), { hits: { total: 1 } });
    assert.equal((await getWith(faults.requireToken('Bearer a'))).status, 401);
    assert.ok(!(await getWith(faults.dropCors())).headers.has('access-control-allow-origin'));
    const moved = await getWith(faults.redirect(node.graphqlUrl), { redirect: 'manual' });
    assert.equal(moved.headers.get('location'), node.graphqlUrl);
  });

  test('breaks connections', async () => {
    await assert.rejects(getWith(faults.reset()));
    await assert.rejects((await getWith(faults.cut())).text());
    await assert.rejects((await getWith(faults.cut({ clean: true }))).json(), SyntaxError);
  });

  test('holds a request, and sees the client give up', async () => {
    const hold = faults.hold();
    const controller = new AbortController();
    const pending = getWith(hold, { signal: controller.signal });
    await hold.arrived;
    controller.abort();
    await assert.rejects(pending);
    await proxy.waitFor(({ aborted }) => aborted);
    hold.release();
  });
});
