import assert from 'node:assert/strict';
import { test } from 'node:test';
import { MISSING, NOT_AVAILABLE } from '../../support/direct-count.mjs';
import { createRandom, randomFilters } from '../../support/random.mjs';
import { and, leaf, not, or } from '../../support/sqon.mjs';
import { assertAgrees, seed } from '../checks.mjs';
import { agree, dataset, federate, types } from './network.mjs';

const aggregations = Object.entries({
  status: {},
  tags: { byNode: true },
  odd: { contains: 'a*' },
  odd_list: { top: 3 },
  gene: { top: 2 },
  barcode: { cardinality: true, top: 2 },
  donor__gender: {},
  is_public: {},
  consented: {},
  stage: {},
  note: {},
  assays: { top: 1 },
  alpha_only: {},
  'samples.type': {},
  samples__tissue: { top: 2 },
  'samples.weight': { stats: true, histogram: { interval: 20 } },
  age: { histogram: { interval: 7 } },
  readings: { stats: true, ranges: [{ from: -3, to: 4.5 }] },
  depth: {},
  visits: { histogram: { interval: 'year' } },
  born: { ranges: [{ to: '1970-01-01' }] },
});

test('random requests over the whole grammar agree with a direct count', async () => {
  const federation = await federate();
  await federation.fields();
  const fields = [...types.keys()].filter((name) => types.get(name) !== 'text');
  const nextFilter = randomFilters(dataset, seed, { fields });
  const { pick, chance, list } = createRandom(seed);
  for (let round = 0; round < 60; round++) {
    await assertAgrees(federation, dataset, {
      filters: nextFilter(),
      aggregations: Object.fromEntries(list(2, 4, () => pick(aggregations))),
      include_missing: chance(0.8),
      aggregations_filter_themselves: chance(0.3),
      nodesFilter: chance(0.2) ? list(1, 2, () => pick(dataset.nodes).nodeId) : [],
    });
  }
});

test('so do random first views, which are sent beside discovery', async () => {
  const fields = [...types.keys()].filter((name) => types.get(name) !== 'text');
  const nextFilter = randomFilters(dataset, seed + 1, { fields, depth: 1 });
  const { pick, chance, list } = createRandom(seed + 1);
  for (let view = 0; view < 20; view++) {
    await agree({
      filters: chance(0.5) ? nextFilter() : null,
      aggregations: Object.fromEntries(list(1, 3, () => pick(aggregations))),
    });
  }
});

const active = leaf('in', 'status', ['active']);
const red = leaf('in', 'tags', ['red']);
const dna = leaf('in', 'samples.type', ['DNA']);
const liver = leaf('in', 'samples.tissue', ['liver']);
const dayBounds = (field, day) =>
  ['gt', 'gte', 'lt', 'lte', 'in'].map((op) => leaf(op, field, day));

const traps = {
  'a leaf at the root': [active],
  'false and 0': [and(leaf('in', 'is_public', false)), leaf('in', 'age', 0), leaf('lte', 'age', 0)],
  'a day as a bound': dayBounds('created', '2024-01-05'),
  'dates in a format of their own': [
    and(leaf('gte', 'born', '1970-06-01T12:00:00Z'), leaf('lt', 'updated', '2024-02-01')),
    and(leaf('gte', 'born', '1965-01-01'), leaf('gte', 'updated', '1965-01-01'), red),
    ...dayBounds('updated', '2024-01-05'),
  ],
  'double negation': [not(not(active)), not(not(not(active))), not(red, not(active))],
  'empty groups and lists': [
    or(),
    not(),
    not(and()),
    leaf('in', 'tags', []),
    leaf('!=', 'tags', []),
  ],
  'not-in with __missing__': [leaf('not-in', 'status', [MISSING, 'active'])],
  'names with __': [leaf('in', 'donor__country', ['Peru'])],
  'each * as a wildcard': [leaf('in', 'odd', ['HLA-A*02:01']), leaf('in', 'odd', ['*o*a*'])],
  'values that the type cannot hold': [
    leaf('in', 'consented', ['1']),
    leaf('in', 'age', ['old', 1.5, 5e9, 7]),
    leaf('lt', 'age', 5e9),
    leaf('gt', 'age', 5e9),
  ],
  'a range of keywords': [
    leaf('between', 'status', ['archived', 'draft']),
    leaf('gt', 'odd', '～'),
  ],
  'both ends on one value of a list': [leaf('between', 'readings', [3, 5])],
  'nested fields': [
    { ...and(dna, liver), pivot: 'samples' },
    and(dna, liver),
    not(dna),
    leaf('not-in', 'samples.type', ['DNA']),
    leaf('some-not-in', 'samples.type', ['DNA']),
    leaf('all', 'samples.type', ['DNA', 'RNA']),
  ],
  'a field that a node lacks': ['in', 'not-in'].flatMap((op) =>
    ['x', MISSING, NOT_AVAILABLE].map((value) => leaf(op, 'alpha_only', [value])),
  ),
  'mapped names and values': [
    leaf('in', 'donor.gender', ['Female', 'U']),
    leaf('in', 'donor.gender', ['F']),
    leaf('not-in', 'assays', ['Genome']),
  ],
  "a facet's own clauses": [
    and(active, red),
    and(or(active, red)),
    and(not(active, red), not(active)),
  ],
};

for (const [name, cases] of Object.entries(traps)) {
  test(`filters mean the same on every node: ${name}`, () =>
    agree(...cases.map((filters) => ({ filters, aggregations: ['status', 'samples.type'] }))));
}

test('the legacy key "field" filters as fieldName does', async () => {
  const legacy = and({ op: 'in', content: { field: 'status', value: ['active'] } });
  const { total } = await agree({ filters: active });
  assert.equal((await (await federate()).query({ filters: legacy })).total, total);
});

test('not with a pivot negates the clauses held on one child', async () => {
  const { total } = await agree({ filters: not({ ...and(dna, liver), pivot: 'samples' }) });
  const filters = { ...not(dna, liver), pivot: 'samples' };
  assert.equal((await (await federate()).query({ filters })).total, total);
});

test('a node lists the filtered fields that it lacks', async () => {
  const { nodes } = await agree({ filters: not(leaf('in', 'alpha_only', ['x'])) });
  const missingFields = nodes.map((node) => node.missingFields);
  assert.deepEqual(missingFields, [[], ['alpha_only'], ['alpha_only']]);
});

test('include_missing: null is the default, not false', () =>
  agree({ aggregations: ['status'], include_missing: null }));
