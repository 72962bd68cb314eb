// Percentiles from a node that gives the values around them with its stats, as a local index does.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createFederation } from '../../dist/index.js';
import { indexOf } from '../local/support.mjs';
import { createRandom } from '../support/random.mjs';

const percentiles = [0, 10, 50, 99.5, 100];
const { next, list } = createRandom(1);
const drawValues = (scale) => list(3000, 3000, () => Math.round(scale * next() ** 3 * 1e4) / 1e4);
const indexWith = (values, index) =>
  indexOf(
    values.map((n) => ({ n })),
    { index },
  );

async function assertExact(options, values) {
  const federation = await createFederation(options);
  const { n } = (await federation.query({ aggregations: { n: { percentiles } } })).aggregations;
  federation.close();
  assert.equal(n.exact, true);
  const sorted = values.toSorted((a, b) => a - b);
  for (const { percent, value } of n.percentiles) {
    const at = ((sorted.length - 1) * percent) / 100;
    const [below, above] = [sorted[Math.floor(at)], sorted[Math.ceil(at)]];
    assert.ok(Math.abs(value - (below + (above - below) * (at % 1))) < 1e-9, `at ${percent}%`);
  }
}

/** Passes each answer to a plan through `change`. */
const wrapped = (index, change) => ({
  ...index,
  answer: (plan) => ({
    answers: change(JSON.parse(Buffer.from(index.answer(plan))).answers),
  }),
});

test('one index gives percentiles in one round', async () => {
  const values = drawValues(100);
  let rounds = 0;
  const local = wrapped(await indexWith(values), (answers) => (rounds++, answers));
  await assertExact({ local }, values);
  assert.equal(rounds, 1);
});

test("several indexes' own percentiles are only a start", async () => {
  const parts = [drawValues(100), drawValues(7), [3.25]];
  const local = await Promise.all(parts.map((values, i) => indexWith(values, `part ${i}`)));
  await assertExact({ local }, parts.flat());
});

test('ranked values that contradict the stats or each other are not used', async () => {
  const values = drawValues(100);
  const index = await indexWith(values);
  for (const spoil of [
    (buckets) => buckets.toReversed(),
    (buckets) => buckets.map(({ key, count }) => ({ key: key + 1, count })),
    (buckets) => buckets.map(({ key, count }) => ({ key, count: count + 1 })),
  ]) {
    const local = wrapped(index, (answers) =>
      answers.map((answer) =>
        'sum' in answer && answer.buckets ? { ...answer, buckets: spoil(answer.buckets) } : answer,
      ),
    );
    await assertExact({ local }, values);
  }
});
