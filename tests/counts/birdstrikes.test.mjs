// Real records on three real Arranger nodes, counted in Chromium.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { createFederation } from '../../dist/index.js';
import { birdstrikes, graphql, startNetwork } from '../servers/index.mjs';
import { assertCounts } from '../support/assert-counts.mjs';
import { browserName } from '../support/browser.mjs';
import { NOT_AVAILABLE, directCount } from '../support/direct-count.mjs';
import { countsOf, proxiedNetwork, sent } from '../support/proxied-network.mjs';
import { createRandom, randomFilters } from '../support/random.mjs';
import { and, leaf } from '../support/sqon.mjs';
import { assertAgrees, seed } from './checks.mjs';

const dataset = await birdstrikes();
const running = await startNetwork(dataset);
after(running.stop);
const { tab, nodes, proxies, federate } = await proxiedNetwork(running.network.remoteNodes, {
  folders: { '/page': 'tests/counts/page' },
});

const facets = ['wildlife__species', 'airport__state', 'damage', 'season', 'speed_band'];
const filterFields = [
  ...['wildlife.species', 'wildlife.size', 'airport.state', 'damage', 'season', 'speed_band'],
  ...['flight_date', 'speed_knots', 'cost.total'],
];
const winter = {
  filters: and(leaf('in', 'season', ['Winter'])),
  aggregations: ['season', 'damage', 'weekday'],
};

test('random filters agree with a direct count', async () => {
  const federation = await federate();
  const nextFilter = randomFilters(dataset, seed, { fields: [...filterFields, 'weekday'] });
  const { pick, chance } = createRandom(seed);
  for (let round = 0; round < 15; round++) {
    await assertAgrees(federation, dataset, {
      filters: nextFilter(),
      aggregations: [pick(facets), 'weekday', 'cost__total'],
      aggregations_filter_themselves: chance(0.3),
    });
  }
});

test("random filters agree with Arranger's own merged buckets", async () => {
  const federation = await federate();
  const nextFilter = randomFilters(dataset, seed, { fields: filterFields, portable: true });
  const selection = [...facets, 'weekday'].map((name) => `${name}{buckets{key doc_count}}`);
  const query = `query($filters: JSONObject) {
    network(filters: $filters, aggregations_filter_themselves: true) { aggregations {${selection}} }
  }`;
  for (let round = 0; round < 15; round++) {
    const filters = round > 0 ? nextFilter() : null;
    // The hub's not-available count ignores the filter.
    const aggregations = filters ? facets : [...facets, 'weekday'];
    const ours = await federation.query({
      filters,
      aggregations,
      aggregations_filter_themselves: true,
    });
    const { data } = await graphql(running.hubUrl, query, { filters });
    for (const name of aggregations) {
      const theirs = new Map(countsOf(data.network.aggregations[name]));
      assert.deepEqual(new Map(countsOf(ours.aggregations[name])), theirs, JSON.stringify(filters));
    }
  }
});

test('each node gets one request, by the default transport, for only the fields that it has', async () => {
  const federation = await federate();
  // A query that is sent beside discovery may name a field that the node lacks.
  await federation.fields();
  await tab.page.evaluate(() => performance.clearResourceTimings());
  const result = await assertAgrees(federation, dataset, winter);

  for (const [i, { nodeId }] of nodes.entries()) {
    assert.equal(sent(proxies[i], 'discovery').length, 1);
    assert.equal(sent(proxies[i]).length, 1);
    assert.equal(sent(proxies[i])[0].query.includes('weekday'), nodeId === 'west');
    assert.deepEqual(result.nodes[i].missingFields, nodeId === 'west' ? [] : ['weekday']);
  }
  const [north, south] = result.nodes;
  const last = countsOf(result.aggregations.weekday).at(-1);
  assert.deepEqual(last, [NOT_AVAILABLE, north.hits + south.hits]);
  const initiators = await tab.page.evaluate(() =>
    performance.getEntriesByType('resource').map((entry) => entry.initiatorType),
  );
  assert.deepEqual(
    new Set(initiators),
    new Set([browserName === 'firefox' ? 'fetch' : 'xmlhttprequest']),
  );
});

test('nodesFilter leaves nodes alone, and the result is still complete', async () => {
  const federation = await federate();
  await assertAgrees(federation, dataset, { ...winter, nodesFilter: ['west'] });
  assert.deepEqual([...proxies[0].requests, ...proxies[1].requests], []);
  for (const nodesFilter of [[], null, ['north', 'south']]) {
    await assertAgrees(federation, dataset, { ...winter, nodesFilter });
  }
});

test('a localNode is reached through its graphqlUrl', async () => {
  const [localNode, ...remoteNodes] = nodes;
  const federation = await federate({ network: { network: { localNode, remoteNodes } } });
  await assertAgrees(federation, dataset, winter);
});

test('a field that no node has is refused before any count, with the nearest', async () => {
  const federation = await federate();
  await federation.fields();
  await assert.rejects(federation.query({ aggregations: ['wildlife__specis'] }), {
    name: 'CrosstallyError',
    code: 'unknown_field',
    message: /aggregations\[0\].*Did you mean "wildlife__species"/,
  });
  await assert.rejects(federation.query({ filters: { op: 'in' } }), { code: 'invalid_request' });
  assert.equal(proxies.flatMap((proxy) => sent(proxy)).length, 0);
  await assert.rejects(createFederation({ network: [nodes[0], nodes[0]] }), {
    code: 'invalid_config',
  });
});

test('twelve years of real dates, by month, and the commonest species', async () => {
  await assertAgrees(await federate(), dataset, {
    aggregations: {
      flight_date: { stats: true, histogram: { interval: 'month' } },
      speed_knots: { histogram: { interval: 25 } },
      'aircraft.model': { top: 5, byNode: true },
      'wildlife.species': { contains: 'GULL', cardinality: true },
    },
  });
});

test('a worker, under the strict policy, and Node give the same counts', async () => {
  const inWorker = await tab.page.evaluate(
    (message) =>
      new Promise((resolve, reject) => {
        const worker = new Worker('/page/worker.mjs', { type: 'module' });
        worker.onmessage = ({ data }) => resolve(data);
        worker.onerror = () => reject(new Error('The worker did not load.'));
        worker.postMessage(message);
      }),
    { network: nodes, request: winter },
  );
  assert.equal(inWorker.error, undefined);
  assertCounts(inWorker, directCount(dataset, winter));

  const inNode = await createFederation({ network: nodes });
  await assertAgrees(inNode, dataset, winter);
  inNode.close();
});
