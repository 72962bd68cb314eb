// Entities, conditions, tables and percentiles on real nodes, against a direct count.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { seed } from '../counts/checks.mjs';
import { mappingsOf } from '../servers/index.mjs';
import { assertWithinBounds, doubtsOf } from '../support/assert-bounds.mjs';
import { directAnalysis } from '../support/direct-analysis.mjs';
import { createRandom } from '../support/random.mjs';
import { connect, federate } from './network.mjs';
import { and, has, is, not, randomRequests } from './requests.mjs';

const quartiles = [25, 50, 75];

async function assertAgrees({ federation, dataset }, request, { mayBeInexact } = {}) {
  const result = await federation.query({ ...request, aggregations_filter_themselves: true });
  assertWithinBounds(result, directAnalysis(dataset, request), request);
  if (!mayBeInexact) assert.equal(doubtsOf(result), '', JSON.stringify(request));
  return result;
}

const networks = [
  ['local-flat', 'opensearch-flat', 'opensearch-donors'],
  ['opensearch-nested', 'opensearch-pooled'],
  ['arranger-flat', 'arranger-nested', 'arranger-donors'],
];
for (const names of networks) {
  test(`random analyses agree with a direct count on ${names.join(', ')}`, async (t) => {
    const network = await federate(t, names);
    const next = randomRequests(seed);
    for (let i = 0; i < (names[0].startsWith('arranger') ? 12 : 30); i++) {
      const request = next();
      // A record's repeats of a number that is not whole are invisible to a node's lists.
      const mayBeInexact = JSON.stringify(request).includes('purity');
      await assertAgrees(network, request, { mayBeInexact });
    }
    assert.deepEqual(
      network.traffic.filter(({ reply }) => reply.includes('secret-')),
      [],
    );
  });
}

for (const name of ['local-flat', 'opensearch-nested', 'arranger-flat', 'arranger-nested']) {
  test(`the ids of all hits select what no filter does, in any analysis (${name})`, async (t) => {
    const { federation } = await federate(t, [name], { records: true });
    const { hits } = await federation.search({ first: 1000, fields: ['sex'] });
    const ids = hits.map(({ id }) => id);
    const [some, others] = [ids.slice(0, 20), ids.slice(20)].map((part) => is('_id', ...part));
    const next = randomRequests(seed + 2);
    for (let i = 0; i < 4; i++) {
      const request = { ...next(), aggregations_filter_themselves: true };
      const counts = async (clause) => {
        const filters = and(request.filters, ...(clause ? [clause] : []));
        const { total, atMost, aggregations } = await federation.query({ ...request, filters });
        return { total, atMost, aggregations };
      };
      assert.deepEqual(await counts({ op: 'or', content: [some, others] }), await counts());
      assert.deepEqual(await counts(not(others)), await counts(some));
    }
  });
}

test('where a record holds several donors, Arranger counts those who match, or gives bounds', async (t) => {
  const network = await federate(t, ['arranger-pooled']);
  await assertAgrees(network, {
    count: 'donor',
    filters: is('sex', 'Female'),
    aggregations: { stage: {} },
  });
  const next = randomRequests(seed + 1);
  for (let i = 0; i < 6; i++) await assertAgrees(network, next(), { mayBeInexact: true });
});

test('donors with a tumour and a normal specimen, and no RNA', async (t) => {
  const network = await federate(t, [
    'arranger-flat',
    'opensearch-nested',
    'local-flat',
    'arranger-donors',
  ]);
  const filters = and(
    has(is('tissue', 'Tumour')),
    has(is('tissue', 'Normal')),
    not(has(is('assays', 'RNA'))),
  );
  const { total, nodes } = await assertAgrees(network, {
    count: 'donor',
    filters,
    aggregations: { sex: {} },
  });
  assert.ok(nodes.every(({ hits }) => hits > 0));
  assert.equal(
    nodes.reduce((sum, { hits }) => sum + hits, 0),
    total,
  );
});

test("a paper's first table is one request, three deep", async (t) => {
  const network = await federate(t, ['opensearch-flat', 'local-flat', 'arranger-donors']);
  const summary = { stats: true, percentiles: quartiles };
  const inner = {
    age: summary,
    bmi: summary,
    stage: { aggregations: { tissue: {} } },
  };
  const { aggregations } = await assertAgrees(network, {
    count: 'donor',
    aggregations: { sex: { aggregations: inner } },
  });
  assert.deepEqual(Object.keys(aggregations.sex.buckets[0].aggregations), ['age', 'bmi', 'stage']);
});

test('percentiles are exact on skewed, tied, negative and tiny numbers, and on dates', async (t) => {
  const { next, int, pick } = createRandom(seed);
  const draws = {
    skewed: () => Math.exp(30 * next() - 15),
    tied: () => pick([0, 0, 0, 0.1, 0.2, 1e9]),
    negative: () => -1e-7 * next(),
    single: () => Math.fround(int(1, 9999) / 7),
    days: () => int(-40_000, 40_000),
    whole: () => int(18, 90),
    seen: () => new Date(Date.UTC(1960, 0, 1) + int(0, 2e12)).toISOString(),
  };
  const types = { single: 'float', days: 'long', whole: 'double', seen: 'date' };
  const mappings = mappingsOf(
    Object.fromEntries(Object.keys(draws).map((n) => [n, types[n] ?? 'double'])),
  );
  const record = () =>
    Object.fromEntries(Object.entries(draws).map(([name, draw]) => [name, draw()]));
  const nodes = await Promise.all(
    [
      ['arranger', 2500],
      ['opensearch', 3001],
    ].map(([kind, length]) =>
      connect(kind, { nodeId: kind, mappings, records: Array.from({ length }, record) }),
    ),
  );
  const options = { percentiles: [0, 1, ...quartiles, 99.9], byNode: true };
  const aggregations = Object.fromEntries(Object.keys(draws).map((name) => [name, options]));
  const network = await federate(t, nodes);
  const result = await assertAgrees(network, { aggregations });
  const truth = directAnalysis(network.dataset, { aggregations }).aggregations;
  // With an odd number of values the median is one of them, to the last bit.
  for (const name of ['skewed', 'negative', 'seen']) {
    assert.deepEqual(result.aggregations[name].percentiles[3], truth[name].percentiles[3]);
  }
});

test('all the groups of a table get one automatic interval', async (t) => {
  const { federation } = await federate(t, ['local-flat']);
  const inner = { bmi: { histogram: true } };
  const ranges = [{ to: 16.5 }, { from: 16.5 }];
  const { aggregations } = await federation.query({
    aggregations: { bmi: { ranges, aggregations: inner } },
  });
  const [narrow, wide] = aggregations.bmi.ranges.buckets.map((b) => b.aggregations.bmi.histogram);
  assert.ok(narrow.buckets.length > 0);
  assert.equal(narrow.interval, wide.interval);
});

test('ids cannot be listed or measured on a node that gives no records', async (t) => {
  const { federation, traffic } = await federate(t, [
    'opensearch-flat',
    'arranger-nested',
    'local-flat',
  ]);
  for (const options of [{}, { top: 3 }, { cardinality: true }, { contains: 'secret' }]) {
    const result = await federation.query({ aggregations: { donor_id: options } });
    assert.doesNotMatch(JSON.stringify([result, traffic.map(({ reply }) => reply)]), /secret-/);
    assert.equal(result.aggregations.donor_id.causes[0].code, 'withheld');
  }
  const open = await federate(t, ['opensearch-flat'], { records: true });
  const { aggregations } = await open.federation.query({ aggregations: { donor_id: { top: 1 } } });
  assert.match(aggregations.donor_id.buckets[0].key, /^secret-/);
});

test('a node that cannot count the entity says so, and adds no records in its place', async (t) => {
  const stranger = await connect('local', { nodeId: 'stranger', records: [{ sex: 'Male' }] });
  const { federation } = await federate(t, ['local-flat', stranger]);
  const { total, atMost, complete, nodes } = await federation.query({ count: 'donor' });
  assert.deepEqual([total, atMost, complete], [90, null, false]);
  assert.equal(nodes[1].reason, 'unsupported');
  assert.match(nodes[1].errors, /cannot count "donor".*"donor_id"/);
});

test('search counts entities beside its page of records', async (t) => {
  const { federation, dataset } = await federate(t, ['opensearch-flat'], { records: true });
  const { total, totalCount, hits } = await federation.search({ count: 'donor', first: 2 });
  assert.deepEqual([total, totalCount, hits.length], [90, dataset.nodes[0].records.length, 2]);
  const request = { count: 'donor', filters: has(is('tissue', 'Blood')) };
  await assert.rejects(federation.search(request), /first: 0/);
  const counted = await federation.search({ ...request, first: 0 });
  assert.equal(counted.total, directAnalysis(dataset, request).total);
});

test('a request that cannot be answered is refused before any node is asked to count', async (t) => {
  const { federation, traffic } = await federate(t, ['opensearch-flat']);
  await federation.fields();
  traffic.length = 0;
  const five = ['I', 'II', 'III', 'IV', 'V'].map((stage) => has(is('stage', stage)));
  const within = (name, aggregations, top) => ({ [name]: { top, aggregations } });
  const refusals = [
    [{ count: 'donors' }, /request\.count is "donors".*Did you mean "donor"/],
    [{ filters: five[0] }, /has.*count/],
    [{ count: 'donor', filters: and(...five) }, /limit of 4/],
    [{ count: 'donor', filters: has(five[0]) }, /inside another/],
    [{ aggregations: { age: { percentiles: [101] } } }, /0 to 100/],
    [{ aggregations: { sex: { percentiles: [50] } } }, /need a number/],
    [{ aggregations: within('age', { sex: {} }) }, /add histogram or ranges/],
    [{ aggregations: within('sex', within('sex', within('sex', { sex: {} }))) }, /3 deep/],
    [
      { aggregations: within('stage', within('tissue', { sex: {} }, 40), 40) },
      /1000 groups.*Use top/,
    ],
  ];
  for (const [request, message] of refusals) {
    await assert.rejects(federation.query(request), { code: 'invalid_request', message });
  }
  assert.deepEqual(traffic, []);

  const fine = { bmi: { histogram: { interval: 1 / 128 }, aggregations: { sex: {} } } };
  await assert.rejects(federation.query({ aggregations: fine }), /1000 groups/);
  assert.equal(traffic.length, 1);
});
