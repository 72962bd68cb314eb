// The marks on counts, including those that healthy servers never give cause for.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { transformSync } from 'esbuild';

const source = readFileSync(new URL('../../demo/src/words/figures.ts', import.meta.url));
const { code } = transformSync(source, { loader: 'ts' });
const figures = await import(`data:text/javascript,${encodeURIComponent(code)}`);

test('a count is plain only when exact, and a lower bound only when it cannot be too high', () => {
  for (const [total, exact, mayOvercount, text] of [
    ['exact', true, true, '1,200'],
    ['exact', false, false, '≈ 1,200'],
    ['atLeast', false, false, '≥ 1,200'],
    ['atLeast', false, true, '≈ 1,200'],
    ['unknown', true, false, '…'],
  ]) {
    assert.equal(
      figures.figureText(1200, figures.certaintyOfPart(total, exact, mayOvercount)),
      text,
    );
  }
});

test('a node that lost a shard gives a lower bound, and counts as failed', () => {
  const node = { status: 'OK', reason: 'partial' };
  assert.equal(figures.certaintyOfNode(node), 'atLeast');
  assert.equal(figures.hasFailed(node), true);
  assert.equal(figures.hasFailed({ status: 'SKIPPED', reason: 'excluded' }), false);
  assert.equal(figures.hasFailed({ status: 'SKIPPED', reason: 'backed_off' }), true);
});
