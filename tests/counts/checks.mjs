import assert from 'node:assert/strict';
import { toggleBucket } from '../../dist/index.js';
import { assertCounts } from '../support/assert-counts.mjs';
import { directCount } from '../support/direct-count.mjs';

/** Set CROSSTALLY_SEED to try other random filters. */
export const seed = Number(process.env.CROSSTALLY_SEED ?? 1);

/** Asserts that a query's result is complete, exact and equal to the direct count. */
export async function assertAgrees(federation, dataset, request) {
  const result = await federation.query(request);
  const context = JSON.stringify(request);
  assert.ok(result.complete, `${result.nodes.map(({ errors }) => errors)} for ${context}`);
  assertCounts(result, directCount(dataset, request), request);
  for (const [name, { exact }] of Object.entries(result.aggregations)) {
    assert.ok(exact, `${name} is not exact for ${context}`);
  }
  return result;
}

/** Asserts that ticking each bucket alone gives its count as the total. */
export async function assertToggles(federation, field, buckets) {
  assert.ok(buckets.length > 0);
  const requests = buckets.map((bucket) => ({ filters: toggleBucket(null, field, bucket) }));
  const totals = await federation.handle.evaluate(
    (federation, requests) =>
      Promise.all(requests.map(async (request) => (await federation.query(request)).total)),
    requests,
  );
  assert.deepEqual(
    buckets.map(({ key }, i) => [field, key, totals[i]]),
    buckets.map(({ key, doc_count }) => [field, key, doc_count]),
  );
}
