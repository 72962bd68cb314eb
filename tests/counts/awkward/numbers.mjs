import assert from 'node:assert/strict';
import { test } from 'node:test';
import { faults } from '../../servers/index.mjs';
import { assertCounts } from '../../support/assert-counts.mjs';
import { directCount } from '../../support/direct-count.mjs';
import { sent } from '../../support/proxied-network.mjs';
import { leaf } from '../../support/sqon.mjs';
import { assertAgrees } from '../checks.mjs';
import { agree, dataset, federate, proxies } from './network.mjs';

const numbers = ['age', 'size', 'purity', 'balance', 'readings', 'depth', 'samples.weight'];
const dates = ['created', 'updated', 'born', 'visits'];
const histograms = (intervals) => ({
  aggregations: Object.fromEntries(
    Object.entries(intervals).map(([name, interval]) => [name, { histogram: { interval } }]),
  ),
});

test('stats add up, with the records that lack the value or the field', async () => {
  const aggregations = [...numbers, ...dates];
  const none = { aggregations, filters: leaf('in', 'status', ['none']) };
  const result = await agree(none, { aggregations });
  assert.equal(result.aggregations.depth.notAvailable, dataset.nodes[2].records.length);
});

test('histograms are aligned across nodes, with the gaps between them filled', async () => {
  const { aggregations } = await agree(
    histograms({ age: 2.5, size: 1e9, readings: 7, depth: 0.75, 'samples.weight': 7.5 }),
    histograms({ purity: 0.1, balance: 12.5, created: 7 * 86_400_000 }),
  );
  assert.ok(aggregations.balance.histogram.buckets.some(({ doc_count }) => doc_count === 0));
  assert.equal(aggregations.purity.histogram.buckets[3].key, '0.3');
});

test('dates go by calendar day, month and year, whatever their format', async () => {
  const { aggregations } = await agree(
    ...['day', 'year', 'month'].map((unit) =>
      histograms(Object.fromEntries(dates.map((name) => [name, unit]))),
    ),
  );
  const february = aggregations.created.histogram.buckets[3];
  assert.equal(february.key_as_string, '2024-02-01T00:00:00.000Z');
  assert.equal(february.to, Date.UTC(2024, 2));
});

test('an automatic interval gives a readable number of buckets', async () => {
  const federation = await federate();
  for (const name of [...numbers, 'created', 'born']) {
    const result = await federation.query({ aggregations: { [name]: { histogram: true } } });
    const { interval, buckets } = result.aggregations[name].histogram;
    assert.ok(buckets.length >= 4 && buckets.length <= 62, `${name} has ${buckets.length}`);
    assertCounts(result, directCount(dataset, histograms({ [name]: interval })), name);
  }
});

test('too fine an interval never reaches a node, and the one named instead works', async () => {
  const federation = await federate();
  // Should the guard fail, the shared OpenSearch must not pay for it.
  const asksHistogram = ({ query }) => query?.includes('histogram');
  const lifts = proxies.map((p) =>
    p.inject(faults.respond({ status: 500 }), { on: asksHistogram }),
  );
  const usable = {};
  for (const name of ['size', 'created']) {
    const error = await federation.query(histograms({ [name]: 1 })).catch((error) => error);
    assert.equal(error.code, 'invalid_request');
    usable[name] = JSON.parse(/too fine.* Use (\S+) or wider/.exec(error.message)[1]);
  }
  assert.deepEqual(proxies.flatMap((proxy) => sent(proxy)).filter(asksHistogram), []);
  for (const lift of lifts) lift();
  await assertAgrees(federation, dataset, histograms(usable));
});

test('a bucket is known by its value, however a node writes it', async () => {
  const respell = ({ data }) => {
    for (const bucket of data.file.aggregations.age.histogram?.buckets ?? []) {
      bucket.key = Number(bucket.key).toExponential(1);
    }
  };
  proxies[0].inject(faults.rewrite(respell), { on: 'count' });
  await agree(histograms({ age: 10 }));
});

test('ranges take fractions, dates and bounds past 32 bits, and may overlap', () =>
  agree({
    aggregations: {
      age: { ranges: [{ to: 18 }, { from: 17.5, to: 5e9, key: 'adult' }, { from: 3, to: 3 }, {}] },
      size: { ranges: [{ from: 2 ** 32 }, { from: -4e9, to: 0 }] },
      purity: { ranges: [{ from: 0.3, to: 0.7 }] },
      depth: { ranges: [{ from: 10.25, to: 50.5 }] },
      readings: { ranges: [{ from: 0, to: 3 }] },
      'samples.weight': { ranges: [{ from: 10, to: 20 }, {}] },
      created: { ranges: [{ from: '2024-01-01', to: '2024-02-01' }, { from: Date.UTC(2024, 1) }] },
      born: { ranges: [{ to: '1969-12-31T12:00:00Z' }] },
    },
  }));

test('byNode splits histograms and ranges too', async () => {
  const request = {
    aggregations: { age: { byNode: true, histogram: { interval: 20 }, ranges: [{ to: 30 }] } },
  };
  const { age } = (await agree(request)).aggregations;
  for (const { nodeId } of dataset.nodes) {
    const alone = directCount(dataset, { ...request, nodesFilter: [nodeId] }).aggregations.age;
    for (const part of ['histogram', 'ranges']) {
      assert.equal(age[part].buckets[0].byNode[nodeId], alone[part].buckets[0].doc_count);
    }
  }
});
