// Summaries, undecided records and merged values, on local indexes.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createFederation } from '../../dist/index.js';
import { indexOf } from './support.mjs';

async function federate(t, recordsByNode, settings = {}) {
  const local = await Promise.all(
    Object.entries(recordsByNode).map(([index, records]) => indexOf(records, { index })),
  );
  const network = local.map(({ name }) => ({
    displayName: name,
    kind: 'local',
    index: name,
    ...settings,
  }));
  const federation = await createFederation({ network, local });
  t.after(() => federation.close());
  return federation;
}

const is = (fieldName, value) => ({ op: 'in', content: { fieldName, value: [value] } });

test('a summary heeds its own clause, and a facet does not, unless the request says', async (t) => {
  const federation = await federate(t, { a: [{ age: 26 }, { age: 70 }], b: [{ age: 80 }] });
  const filters = { op: 'gte', content: { fieldName: 'age', value: 65 } };
  const ask = async (options, more) =>
    (await federation.query({ filters, aggregations: { age: options }, ...more })).aggregations.age;
  for (const options of [{}, { stats: true }, { stats: true, histogram: true }]) {
    const { total, stats } = await ask(options);
    assert.deepEqual([total, stats.avg, stats.min], [2, 75, 70]);
  }
  assert.equal((await ask({ cardinality: true })).cardinality, 2);
  assert.equal((await ask({ histogram: true })).total, 3);
  assert.equal((await ask({}, { aggregations_filter_themselves: false })).stats.min, 26);
  assert.equal((await ask({ histogram: true }, { aggregations_filter_themselves: true })).total, 2);
  assert.deepEqual((await ask({ stats: true, byNode: true })).byNode.b.stats.avg, 80);
});

test('undecided counts the records whose match hangs on a field that their node lacks', async (t) => {
  const federation = await federate(t, {
    full: [
      { sex: 'F', stage: 'II' },
      { sex: 'M', stage: 'I' },
    ],
    lacking: [{ sex: 'F' }, { sex: 'F' }, { sex: 'M' }],
  });
  const count = async (op, ...content) => {
    const { total, undecided, exact } = await federation.query({ filters: { op, content } });
    assert.ok(exact);
    return [total, undecided];
  };
  assert.deepEqual(await count('and', is('sex', 'F')), [3, 0]);
  assert.deepEqual(await count('and', is('sex', 'F'), is('stage', 'II')), [1, 2]);
  assert.deepEqual(await count('or', is('sex', 'F'), is('stage', 'II')), [3, 1]);
  assert.deepEqual(await count('not', is('stage', 'II')), [4, 3]);
});

test('values of a list that map to one are counted once, or have bounds when too many', async (t) => {
  async function facet(groups) {
    const numbers = Array.from({ length: groups }, (_, i) => i);
    const records = numbers.flatMap((i) => [
      { drug: [`a${i}`, `b${i}`] },
      { drug: [`a${i}`] },
      { drug: [`b${i}`] },
    ]);
    const drug = Object.fromEntries(
      numbers.flatMap((i) => [
        [`a${i}`, `d${i}`],
        [`b${i}`, `d${i}`],
      ]),
    );
    const federation = await federate(t, { a: records }, { valueMap: { drug } });
    return (await federation.query({ aggregations: ['drug'] })).aggregations.drug;
  }
  const few = await facet(3);
  assert.deepEqual([few.exact, few.buckets[0]], [true, { key: 'd0', doc_count: 3 }]);
  const many = await facet(200);
  assert.deepEqual(many.causes, [{ code: 'overlap', nodeId: 'a' }]);
  assert.deepEqual(many.buckets[0], { key: 'd0', doc_count: 2, atMost: 4 });
});
