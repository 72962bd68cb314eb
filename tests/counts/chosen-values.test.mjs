// The aggregation options `field` and `values`.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createFederation } from '../../dist/index.js';
import { createLocalIndex } from '../../dist/local.js';

test('one call counts a field twice, and gives just the values that are named', async (t) => {
  const local = await createLocalIndex();
  await local.load([
    { tags: ['a', 'b'], n: 1 },
    { tags: ['a', 'ab'], n: 2 },
    { tags: ['a', 'c'], n: 2 },
    { n: 3 },
  ]);
  const federation = await createFederation({ local });
  t.after(() => federation.close());
  const { aggregations } = await federation.query({
    aggregations: {
      tags: { top: 1 },
      chosen: { field: 'tags', values: ['c', 'b', 'none'] },
      n: { values: [2] },
    },
  });
  const pairs = ({ exact, buckets }) => [exact, buckets.map((b) => `${b.key} ${b.doc_count}`)];
  assert.deepEqual(Object.values(aggregations).map(pairs), [
    [true, ['a 3', '__missing__ 1']],
    [true, ['b 1', 'c 1']],
    [true, ['2 2']],
  ]);
  for (const [options, message] of [
    [{ field: 'tagz' }, /"tagz"/],
    [{ field: 'tags', values: [] }, /must list 1 to/],
  ]) {
    await assert.rejects(federation.query({ aggregations: { x: options } }), { message });
  }
});
