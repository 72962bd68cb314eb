// Rarer ways to store a value, on a real node of their own.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { mappingsOf, startNode } from '../../servers/index.mjs';
import { createRandom, randomFilters } from '../../support/random.mjs';
import { and, leaf } from '../../support/sqon.mjs';
import { assertAgrees, seed } from '../checks.mjs';
import { federate, opensearchUrl } from './network.mjs';

// Each holds the same day as `iso`.
const formats = {
  'dd/MM/yyyy': (day) => day.split('-').reverse().join('/'),
  'MM/dd/yyyy||yyyy-MM-dd HH:mm': (day) => `${day} 00:00`,
  basic_date: (day) => day.replaceAll('-', ''),
  epoch_second: (day) => Date.parse(day) / 1000,
  epoch_millis: (day) => Date.parse(day),
  strict_date_time_no_millis: (day) => `${day}T00:00:00Z`,
};
const dates = Object.entries(formats).map(([format, write], i) => ({
  name: `date${i}`,
  format,
  write,
}));
const deepFields = {
  donors: 'nested',
  'donors.sex': 'keyword',
  'donors.info.age': 'integer',
  'donors.samples': 'nested',
  'donors.samples.type': 'keyword',
};

const { int, pick, list, maybe } = createRandom(1);
const records = Array.from({ length: 120 }, () => {
  const day = new Date(Date.UTC(2023, 11, int(20, 75))).toISOString().slice(0, 10);
  return {
    iso: day,
    at_noon: `${day}T12:00:00Z`,
    ...Object.fromEntries(dates.map(({ name, write }) => [name, write(day)])),
    day_text: day,
    level: pick(['9', '10', '11']),
    huge: pick(['9007199254740992', '9007199254740993']),
    donors: list(0, 2, () => ({
      sex: maybe(0.8, () => pick(['F', 'M'])),
      info: { age: int(0, 9) },
      samples: list(0, 2, () => ({ type: pick(['DNA', 'RNA', 'Protein']) })),
    })),
  };
});
const mappings = mappingsOf({
  iso: 'date',
  at_noon: 'date',
  ...Object.fromEntries(dates.map(({ name, format }) => [name, { type: 'date', format }])),
  ...{ day_text: 'keyword', level: 'keyword', huge: 'long' },
  ...deepFields,
});

let starting;
after(async () => (await starting)?.stop());

async function federateNode() {
  const { graphqlUrl, documentType } = await (starting ??= startNode({
    opensearchUrl,
    records,
    mappings,
  }));
  return federate({ network: [{ displayName: 'One', graphqlUrl, documentType }] });
}

async function assertTotal(federation, filters, isMatch) {
  const { total, nodes } = await federation.query({ filters });
  const expected = [records.filter(isMatch).length, ''];
  assert.deepEqual([total, nodes[0].errors], expected, JSON.stringify(filters));
}

for (const { name, format } of [...dates, { name: 'day_text', format: 'a keyword' }]) {
  test(`days stored as ${format} are bounded as ISO days are`, async () => {
    const federation = await federateNode();
    const [from, to] = [records[0].iso, records[1].iso].sort();
    for (const [op, value, isMatch] of [
      [
        'between',
        ['2023-12-30', '2024-01-02'],
        (day) => day >= '2023-12-30' && day <= '2024-01-02',
      ],
      ['gt', from, (day) => day > from],
      ['gte', from, (day) => day >= from],
      ['lt', to, (day) => day < to],
      ['lte', to, (day) => day <= to],
    ]) {
      await assertTotal(federation, leaf(op, name, value), ({ iso }) => isMatch(iso));
    }
  });
}

test("dates that share a bound are never given each other's format", async () => {
  const day = records[0].iso;
  const afterDawn = (name) => leaf('gte', name, `${day}T06:00:00Z`);
  const names = dates.map(({ name }) => name);
  for (const others of [names, ...names.map((name) => [name])]) {
    const federation = await federateNode();
    await assertTotal(
      federation,
      and(...['at_noon', ...others].map(afterDawn)),
      ({ iso }) => iso > day,
    );
    await assertTotal(federation, afterDawn('at_noon'), ({ iso }) => iso >= day);
  }
});

test('integers past 2^53 are told apart when written as text', async () => {
  const federation = await federateNode();
  const isOdd = ({ huge }) => huge.endsWith('3');
  await assertTotal(federation, leaf('in', 'huge', ['9007199254740993']), isOdd);
  await assertTotal(federation, leaf('gt', 'huge', '9007199254740992'), isOdd);
});

test('a keyword is compared with digits only where the clause is literal', async () => {
  const federation = await federateNode();
  const filters = leaf('between', 'level', ['10', '9']);
  const { nodes } = await federation.query({ filters });
  assert.match(nodes[0].errors, /does not hold "level" as numbers/);
  filters.content.literal = true;
  await assertTotal(federation, filters, () => true);
});

test('fields nested twice, or under an object in a nested one, agree with a direct count', async () => {
  const dataset = { nodes: [{ nodeId: 'One', records, mappings: mappingsOf(deepFields) }] };
  const federation = await federateNode();
  const nextFilter = randomFilters(dataset, seed, { depth: 2 });
  const aggregations = ['donors.sex', 'donors.info.age', 'donors.samples.type'];
  const type = (op, ...values) => leaf(op, 'donors.samples.type', values);
  for (const filters of [
    { ...and(type('in', 'DNA', 'RNA'), type('not-in', 'DNA')), pivot: 'donors.samples' },
    { ...and(type('in', 'DNA'), leaf('in', 'donors.sex', 'F')), pivot: 'donors' },
    type('not-in', 'DNA', 'R*'),
  ]) {
    await assertAgrees(federation, dataset, {
      filters,
      aggregations,
      aggregations_filter_themselves: true,
    });
  }
  for (let round = 0; round < 25; round++) {
    await assertAgrees(federation, dataset, { filters: nextFilter(), aggregations });
  }
});
