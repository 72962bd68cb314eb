// The marks on counts, including those that healthy servers never give cause for.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { transformSync } from 'esbuild';

const source = readFileSync(new URL('../../demo/src/words/figures.ts', import.meta.url));
const { code } = transformSync(source, { loader: 'ts' });
const figures = await import(`data:text/javascript,${encodeURIComponent(code)}`);

test('a count is plain only when exact, and otherwise shows its bounds', () => {
  assert.deepEqual(
    [undefined, 1208, null].map((atMost) => figures.countText({ least: 1200, atMost })),
    ['1,200', '1,200 to 1,208', 'at least 1,200'],
  );
  const bucket = { byNode: { a: 3, b: 4 }, byNodeAtMost: { b: 9, c: null } };
  assert.deepEqual(
    ['a', 'b', 'c', 'constructor'].map((id) => figures.countText(figures.shareCount(bucket, id))),
    ['3', '4 to 9', 'at least 0', '0'],
  );
  const sum = (...nodes) => figures.countText(figures.countOnNodes(nodes));
  assert.equal(sum({ hits: 1 }, { hits: 2, atMost: 5 }), '3 to 6');
  assert.equal(sum({ hits: 1, atMost: null }, { hits: 2, atMost: 5 }), 'at least 3');
});

test('a hidden cell is bounded by its margin, and is not called exact', () => {
  const { boundedBy } = figures;
  const hidden = { least: 0, atMost: 399 };
  assert.deepEqual(boundedBy(hidden, { least: 4, atMost: 8 }), { least: 0, atMost: 8 });
  assert.deepEqual(boundedBy(hidden, { least: 4, atMost: null }), hidden);
  assert.deepEqual(boundedBy({ least: 3 }, { least: 9 }), { least: 3 });
  assert.deepEqual(boundedBy({ least: 9, atMost: 13 }, { least: 9 }), { least: 9, atMost: 13 });
});

test('a hidden count reads as fewer than its limit', () => {
  assert.equal(figures.countText({ least: 0, atMost: 4 }), 'fewer than 5');
});

test('a percentage of a count that is not exact is a range, or absent', () => {
  const percent = ([least, atMost], [whole, wholeAtMost]) =>
    figures.percentText({ least, atMost }, { least: whole, atMost: wholeAtMost });
  assert.equal(percent([1], [3]), '33.3%');
  assert.equal(percent([1], [10_000]), '<0.1%');
  assert.equal(percent([9999], [10_000]), '>99.9%');
  assert.equal(percent([0, 4], [300]), '0.0 to 1.4%');
  assert.equal(percent([100], [298, 302]), '33.1 to 33.6%');
  assert.equal(percent([98, 102], [98, 102]), '96.0 to 100.0%');
  assert.equal(percent([1, null], [3]), undefined);
  assert.equal(percent([1], [3, null]), undefined);
  assert.equal(percent([0], [0]), undefined);
});

test('a node that lost a shard counts as failed, and one that was left out does not', () => {
  assert.equal(figures.hasFailed({ status: 'OK', reason: 'partial' }), true);
  assert.equal(figures.hasFailed({ status: 'SKIPPED', reason: 'excluded' }), false);
  assert.equal(figures.hasFailed({ status: 'SKIPPED', reason: 'backed_off' }), true);
});
