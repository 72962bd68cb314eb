// Counting entities by their ids on real Arranger servers, against a direct count.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { MISSING } from '../support/direct-count.mjs';
import { createRandom } from '../support/random.mjs';
import { and, leaf, not, or } from '../support/sqon.mjs';
import { countsByKey, federate, indexOf, serve, times } from './support/arranger-nodes.mjs';

const { int, pick, maybe, list, chance } = createRandom(16);
const is = (field, value) => leaf('in', field, [value]);
const has = (content) => ({ op: 'has', content });

/** Every id starts with "secret", and no reply may hold one. */
async function donorCounter(node, id) {
  const federation = await federate(node, { entities: { donor: { id } } });
  return async (request) => {
    const options = { count: 'donor', aggregations_filter_themselves: true };
    const result = await federation.query({ ...options, ...request });
    assert.doesNotMatch(federation.replies.splice(0).join(), /secret/);
    return result;
  };
}

// Each field's values in a record that is cut down to one donor.
const valuesOf = {
  type: ({ record }) => [record.type],
  'donors.sex': ({ donor }) => [donor.sex],
  'donors.stage': ({ donor }) => [donor.stage],
  'donors.kits.tag': ({ donor }) => donor.kits.map(({ tag }) => tag),
};
const names = Object.keys(valuesOf);
const fields = {
  ...{ donors: 'nested', 'donors.kits': 'nested', 'donors.code': 'keyword' },
  ...Object.fromEntries(names.map((name) => [name, 'keyword'])),
};

const value = () => maybe(0.85, () => pick(['x', 'y', 'z']));
const recordsWith = (mostDonors) =>
  times(50, () => ({
    type: value(),
    donors: list(0, mostDonors, () => ({
      code: `secret${int(0, 40)}`,
      sex: value(),
      stage: value(),
      kits: list(0, 2, () => ({ tag: value() })),
    })),
  }));

function holds(row, { op, content }) {
  if (op === 'in') {
    const values = valuesOf[content.fieldName](row).filter(Boolean);
    return content.value[0] === MISSING ? !values.length : values.includes(content.value[0]);
  }
  const met = content.filter((each) => holds(row, each)).length;
  return { and: met === content.length, or: met > 0, not: met === 0 }[op];
}

const idsOf = (records, filter) =>
  new Set(
    records
      .flatMap((record) => record.donors.map((donor) => ({ record, donor })))
      .filter((row) => holds(row, filter))
      .map(({ donor }) => donor.code),
  );

const randomFilter = (depth) =>
  depth === 0 || chance(0.3)
    ? is(pick(names), pick(['x', 'y', 'z', MISSING]))
    : pick([and, or, not])(...list(1, 3, () => randomFilter(depth - 1)));

test('where each record holds one donor, every filter gives the exact count', async () => {
  const records = recordsWith(1);
  const index = await indexOf(fields, records);
  for (const version of ['rc.1', '3.0.4', '2.19.4']) {
    const query = await donorCounter(await serve(index, { version }), 'donors.code');
    for (let i = 0; i < 10; i++) {
      const filters = randomFilter(2);
      const { total, exact, nodes } = await query({ filters });
      const message = JSON.stringify([version, filters, nodes[0].errors]);
      assert.deepEqual([total, exact], [idsOf(records, filters).size, true], message);
    }
    const [wanted, unwanted] = [is('donors.kits.tag', 'x'), is('type', 'y')];
    const excluded = idsOf(records, unwanted);
    const { total, exact } = await query({ filters: and(has(wanted), not(has(unwanted))) });
    const expected = [...idsOf(records, wanted)].filter((id) => !excluded.has(id));
    assert.deepEqual([total, exact], [expected.length, true]);
  }
});

test('of several donors in a record, only those who match count, or bounds hold them', async () => {
  const records = recordsWith(3);
  const query = await donorCounter(await serve(await indexOf(fields, records)), 'donors.code');
  for (const filters of [
    and(),
    and(is('type', 'x'), is('donors.sex', 'y'), not(is('donors.stage', 'z'))),
    or(is('donors.sex', 'x'), is('donors.stage', 'x')),
    is('donors.sex', MISSING),
    and(is('donors.sex', 'x'), is('donors.stage', MISSING)),
  ]) {
    const { total, exact } = await query({ filters });
    assert.deepEqual([total, exact], [idsOf(records, filters).size, true], JSON.stringify(filters));
  }
  for (let i = 0; i < 30; i++) {
    const filters = randomFilter(2);
    const { total, atMost = total, complete } = await query({ filters });
    const { size } = idsOf(records, filters);
    const message = JSON.stringify([filters, total, size, atMost]);
    assert.ok(complete && total <= size && size <= atMost, message);
  }
});

test('a few records with two donors leave close bounds, with declared fields too', async () => {
  const donor = (i) => ({ code: `secret${i}`, sex: 'x', kits: [{ tag: i % 2 ? 'x' : 'y' }] });
  const records = times(100, (i) => ({ donors: i === 0 ? [donor(0), donor(101)] : [donor(i)] }));
  const node = await serve(await indexOf(fields, records));
  const withoutParents = { 'donors.code': 'keyword', 'donors.kits.tag': 'keyword' };
  for (const settings of [{}, { fields }, { fields: withoutParents }]) {
    const query = await donorCounter({ ...node, ...settings }, 'donors.code');
    for (const filters of [is('donors.kits.tag', 'x'), not(is('donors.kits.tag', 'x'))]) {
      const { total, atMost } = await query({ filters });
      const { size } = idsOf(records, filters);
      assert.ok(total <= size && size <= atMost, `${total}, ${size}, ${atMost}`);
      if (settings.fields !== withoutParents) assert.ok(atMost - total <= 4);
    }
  }
});

test('70,000 ids, more than the index lists at once, are counted exactly or within bounds', async () => {
  // The ids of one `tidy` list end in the same digit, so they stay in one part as single ids would.
  const records = times(70, (i) => ({
    half: i < 35 ? 'first' : 'second',
    tidy: times(1000, (j) => `secret${j}-${i}x`),
    mixed: times(1000, (j) => `secret${i}-${j}`),
    number: i,
  }));
  const types = { half: 'keyword', tidy: 'keyword', mixed: 'keyword', number: 'integer' };
  const node = await serve(await indexOf(types, records));

  const { total, exact, aggregations } = await (
    await donorCounter(node, 'tidy')
  )({ aggregations: ['half'] });
  assert.deepEqual([total, exact], [70_000, true]);
  assert.deepEqual(countsByKey(aggregations.half), { first: 35_000, second: 35_000 });

  const mixed = await (await donorCounter(node, 'mixed'))({});
  assert.equal(mixed.exact, false);
  assert.ok(mixed.total <= 70_000 && (mixed.atMost ?? Infinity) >= 70_000);

  const numeric = await (await donorCounter(node, 'number'))({});
  assert.deepEqual([numeric.total, numeric.exact], [0, false]);
  assert.match(numeric.nodes[0].errors, /must be a keyword/);
});
