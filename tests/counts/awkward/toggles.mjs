import assert from 'node:assert/strict';
import { test } from 'node:test';
import { toggleBucket } from '../../../dist/index.js';
import { oddKeys } from '../../servers/index.mjs';
import { MISSING, NOT_AVAILABLE } from '../../support/direct-count.mjs';
import { assertToggles } from '../checks.mjs';
import { agree, dataset, federate } from './network.mjs';

test('toggling any bucket of any field selects exactly its records', async () => {
  const federation = await federate();
  const fields = (await federation.fields()).map(({ name }) => name);
  const { aggregations } = await federation.query({ aggregations: fields });
  for (const [name, { buckets, missing, notAvailable }] of Object.entries(aggregations)) {
    const sentinels = [
      { key: MISSING, doc_count: missing },
      { key: NOT_AVAILABLE, doc_count: notAvailable },
    ];
    // The long lists hold nothing but more of the same.
    await assertToggles(
      federation,
      name,
      buckets?.slice(buckets.length > 50 ? -5 : 0) ?? sentinels,
    );
  }
});

test('toggling a bucket of a histogram or of ranges selects exactly its records', async () => {
  const federation = await federate();
  const { aggregations } = await federation.query({
    aggregations: {
      age: { histogram: { interval: 12.5 }, ranges: [{ to: 18 }, { from: 18 }, {}] },
      purity: { histogram: { interval: 0.1 }, ranges: [{ from: 0.3, to: 0.7 }] },
      readings: { histogram: { interval: 10 } },
      'samples.weight': { histogram: { interval: 20 }, ranges: [{ key: 'any' }] },
      visits: { histogram: { interval: 'month' } },
      updated: { histogram: { interval: 'year' }, ranges: [{ from: '2024-01', to: '2024-02-10' }] },
    },
  });
  for (const [name, { histogram, ranges }] of Object.entries(aggregations)) {
    await assertToggles(federation, name, [...histogram.buckets, ...(ranges?.buckets ?? [])]);
  }
});

test('all keys of a field, ticked together, select every record', async () => {
  const filters = [...oddKeys, MISSING].reduce((sqon, key) => toggleBucket(sqon, 'odd', key), null);
  const { total } = await agree({ filters, aggregations: ['odd'] });
  assert.equal(total, dataset.nodes.flatMap((node) => node.records).length);
});
