// The published versions of Arranger, on real servers whose operator shows each user some records.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { and, leaf, not } from '../support/sqon.mjs';
import {
  allHits,
  countsByKey,
  federate,
  indexOf,
  serve,
  times,
} from './support/arranger-nodes.mjs';

const records = times(60, (i) => ({
  code: `c${String(i).padStart(2, '0')}`,
  site: ['north', 'south', 'west'][i % 3],
  sex: i % 2 ? 'Female' : 'Male',
  drugs: [`d${i % 7}`, `e${i % 5}`],
  age: i,
  seen: `2024-01-${String(1 + (i % 28)).padStart(2, '0')}`,
  samples: times(i % 3, (j) => ({
    type: j ? 'RNA' : 'DNA',
    tissue: (i + j) % 2 ? 'Skin' : 'Blood',
  })),
}));
const fields = {
  ...{ code: 'keyword', site: 'keyword', sex: 'keyword', drugs: 'keyword', age: 'integer' },
  ...{ seen: 'date', samples: 'nested', 'samples.type': 'keyword', 'samples.tissue': 'keyword' },
};
const index = await indexOf(fields, records);

const atSites = (...value) =>
  and({ op: 'in', content: { field: 'site', fieldName: 'site', value } });
// Without a known user, this operator's function hides only one site.
const userFilters = {
  nobody: atSites('north', 'south'),
  guest: atSites('north', 'south'),
  local: atSites('south'),
  auditor: atSites('north', 'south', 'west'),
};
const visibleTo = (user) =>
  records.filter(({ site }) => userFilters[user].content[0].content.value.includes(site));

function tally(among, valuesOf) {
  const counts = {};
  for (const value of among.flatMap(valuesOf)) counts[value] = (counts[value] ?? 0) + 1;
  return counts;
}

const nodes = {};
for (const version of ['2.19.4', '3.0.4', 'rc.1']) {
  nodes[version] = await serve(index, { version, userFilters });
}

for (const [version, node] of Object.entries(nodes)) {
  for (const [how, settings] of [
    ['discovered', {}],
    ['declared', { fields }],
  ]) {
    const open = (user, more) => federate({ ...node, ...settings, ...more }, { user });

    describe(`Arranger ${version}, with ${how} fields`, () => {
      test('filters, facets and stats agree with a direct count', async () => {
        const federation = await open('guest');
        const dnaOfSkin = and(
          leaf('in', 'samples.type', 'DNA'),
          leaf('in', 'samples.tissue', 'Skin'),
        );
        for (const [filters, isMatch] of [
          [leaf('in', 'sex', 'Female'), ({ sex }) => sex === 'Female'],
          [not(leaf('in', 'code', 'c1*')), ({ code }) => !code.startsWith('c1')],
          [leaf('gte', 'seen', '2024-01-20'), ({ seen }) => seen >= '2024-01-20'],
          [
            { ...dnaOfSkin, pivot: 'samples' },
            ({ samples }) => samples.some(({ type, tissue }) => type + tissue === 'DNASkin'),
          ],
        ]) {
          const matches = visibleTo('guest').filter(isMatch);
          const { total, exact, aggregations } = await federation.query({
            filters,
            aggregations: { drugs: {}, age: { stats: true } },
          });
          assert.deepEqual([total, exact, aggregations.drugs.exact], [matches.length, true, true]);
          assert.deepEqual(
            countsByKey(aggregations.drugs),
            tally(matches, ({ drugs }) => drugs),
          );
          assert.equal(aggregations.age.stats.max, matches.at(-1).age);
        }
      });

      test('`contains` ignores case', async () => {
        const federation = await open('guest');
        const { aggregations } = await federation.query({
          aggregations: { sex: { contains: 'fEM' } },
        });
        assert.deepEqual(countsByKey(aggregations.sex), { Female: 20 });
      });

      test("a search pages through the user's records, within a fixed filter", async () => {
        const filter = leaf('not-in', 'sex', ['Male']);
        const federation = await open('local', { records: true, filter });
        const orderBy = [{ field: 'age', direction: 'DESC' }];
        const hits = await allHits(federation, { orderBy, fields: ['code'], first: 4 });
        const expected = visibleTo('local').filter(({ sex }) => sex !== 'Male');
        assert.deepEqual(
          hits.map((hit) => hit.fields.code),
          expected.map(({ code }) => code).reverse(),
        );
      });

      // A list field adds up to more than the total anyway, so its own counts show nothing amiss.
      for (const user of ['local', 'auditor']) {
        test(`the ${user} gets facets of their own records, or none`, async () => {
          const federation = await open(user);
          const result = await federation.query({ aggregations: ['drugs'] });
          const { drugs } = result.aggregations;
          assert.deepEqual([result.total, result.exact], [visibleTo(user).length, true]);
          if (version === '3.0.4') {
            assert.deepEqual([drugs.exact, drugs.buckets], [false, []]);
            assert.match(JSON.stringify(result), /Arranger 3\.0.*getServerSideFilter/);
          } else {
            assert.equal(drugs.exact, true);
            assert.deepEqual(
              countsByKey(drugs),
              tally(visibleTo(user), (record) => record.drugs),
            );
          }
        });
      }

      test('a click is one request', async () => {
        const federation = await open('guest');
        const aggregations = ['sex', 'site', 'drugs', 'samples.type'];
        await federation.query({ aggregations });
        const before = federation.requests.length;
        const filters = and(
          leaf('in', 'sex', 'Male'),
          leaf('in', 'site', 'south'),
          leaf('in', 'drugs', 'd1'),
        );
        const { total } = await federation.query({ filters, aggregations });
        assert.deepEqual([total, federation.requests.length - before], [1, 1]);
      });
    });
  }
}

test('Arranger 2 shows its mapping, so long values are not counted as missing', async () => {
  const limited = await indexOf({ note: { type: 'keyword', ignore_above: 10 } }, [
    { note: 'short' },
    { note: 'longer than the index keeps' },
  ]);
  const federation = await federate(await serve(limited, { version: '2.19.4' }));
  const { note } = (await federation.query({ aggregations: ['note'] })).aggregations;
  assert.equal(note.exact, false);
  assert.deepEqual({ __missing__: 0, ...countsByKey(note) }, { short: 1, __missing__: 0 });
});
