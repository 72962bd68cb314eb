// Local indexes as the nodes of a federation, against the direct count.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createFederation, createQueryStore } from '../../dist/index.js';
import { applyEvents } from '../../dist/local.js';
import { awkward } from '../servers/datasets/awkward.mjs';
import { assertCounts } from '../support/assert-counts.mjs';
import { directCount } from '../support/direct-count.mjs';
import { createRandom, randomFilters } from '../support/random.mjs';
import { leaf } from '../support/sqon.mjs';
import { ask, indexOf, invoices, upsert } from './support.mjs';

const network = { remoteNodes: [] };

/** As an index holds them: lists of objects are flattened, text is whole, and numbers are doubles. */
function flattened({ properties }) {
  const plain = (mapping) =>
    mapping.properties
      ? flattened(mapping)
      : { type: mapping.type.replace('float', 'double').replace('text', 'keyword') };
  return {
    properties: Object.fromEntries(
      Object.entries(properties).map(([name, mapping]) => [name, plain(mapping)]),
    ),
  };
}

const typesOf = ({ properties }, prefix = '') =>
  Object.entries(properties).flatMap(([name, mapping]) =>
    mapping.properties ? typesOf(mapping, `${prefix}${name}.`) : [[prefix + name, mapping.type]],
  );

test('random filters and every aggregation over three indexes match a direct count', async () => {
  const nodes = awkward().nodes.map(({ nodeId, records, mappings }) => ({
    nodeId,
    records,
    mappings: flattened(mappings),
  }));
  // The direct count does not model a number that another node makes a keyword.
  for (const { mappings } of nodes) mappings.properties.stage.type = 'keyword';
  const dataset = { nodes };
  const local = await Promise.all(
    nodes.map(({ nodeId, records, mappings }, i) =>
      indexOf(i === 0 ? JSON.stringify(records) : records, {
        index: nodeId,
        fields: Object.fromEntries(typesOf(mappings)),
      }),
    ),
  );
  const federation = await createFederation({ network, local });
  const facets = Object.entries({
    ...Object.fromEntries(
      ['status', 'tags', 'odd', 'odd_list', 'is_public', 'samples__type', 'alpha_only', 'note'].map(
        (name) => [name, {}],
      ),
    ),
    gene: { top: 5, byNode: true },
    barcode: { contains: 'c1', cardinality: true },
    age: { stats: true, ranges: [{ to: 18 }, { from: 18, to: 40.5 }] },
    size: { stats: true, histogram: { interval: 1e9 } },
    balance: { stats: true, histogram: { interval: 12.5 } },
    readings: { stats: true, histogram: { interval: 5 } },
    created: { stats: true, histogram: { interval: 'month' } },
    updated: { histogram: { interval: 'day' } },
    born: { histogram: { interval: 'year' } },
    visits: { histogram: { interval: 'month' } },
  });
  const { pick, list, chance } = createRandom(3);
  const nextFilter = randomFilters(dataset, 4);
  for (let round = 0; round < 200; round++) {
    const request = {
      filters: nextFilter(),
      aggregations: Object.fromEntries(list(3, 3, () => pick(facets))),
      aggregations_filter_themselves: chance(0.3),
    };
    assertCounts(await federation.query(request), directCount(dataset, request), request);
  }
  federation.close();
});

test('cached counts give way to an event at once', async () => {
  const local = await indexOf([{ id: 1, companyId: 'c' }, { id: 2 }], invoices);
  const federation = await createFederation({ network, local });
  const names = async () =>
    (await federation.query({ aggregations: ['company__name'] })).aggregations.company__name
      .buckets;
  assert.deepEqual(await names(), [{ key: '__missing__', doc_count: 2 }]);
  await local.apply([upsert('company', 'c', 1, { name: 'Acme' })]);
  assert.deepEqual(await names(), [
    { key: 'Acme', doc_count: 1 },
    { key: '__missing__', doc_count: 1 },
  ]);
  federation.close();
});

test('a live store follows events by itself', async () => {
  const local = await indexOf([{ id: 1 }], invoices);
  const federation = await createFederation({ network, local });
  const store = createQueryStore(federation);
  const reaches = (total) =>
    new Promise((resolve) =>
      store.subscribe(() => store.getSnapshot().result?.total === total && resolve()),
    );
  store.set({ aggregations: ['status'] });
  await reaches(1);
  await Promise.all([reaches(2), local.apply([upsert('invoice', 2, 1, { status: 'open' })])]);
  assert.deepEqual(store.getSnapshot().result.aggregations.status.buckets[0], {
    key: 'open',
    doc_count: 1,
  });
  store.close();
  federation.close();
});

test('an index whose permissions the caller lacks is skipped and reported', async () => {
  const local = [
    await indexOf([{ a: 1 }], { index: 'open' }),
    await indexOf([{ a: 2 }], { index: 'secret', permissions: ['audit'] }),
  ];
  let held = [];
  const federation = await createFederation({ network, local, permissions: () => held });
  assertCounts(await federation.query({ aggregations: [] }), {
    total: 1,
    complete: false,
    nodes: [{ status: 'OK' }, { status: 'SKIPPED', reason: 'permissions' }],
  });
  held = ['audit'];
  assertCounts(await federation.query({ aggregations: [] }), { total: 2, complete: true });
  federation.close();
});

test('search filters, sorts and pages across domains and indexes', async () => {
  const rows = (ids) => ids.map((id) => ({ id, companyId: `c${id % 3}`, note: `Café ${id}` }));
  const local = [
    await indexOf(rows([4, 1, 3, 2]), invoices),
    await indexOf(rows([5, 1]), { ...invoices, index: 'quote' }),
  ];
  await applyEvents(
    local,
    ['Zeta', 'Acme'].map((name, i) => upsert('company', `c${i}`, 1, { name })),
  );
  const federation = await createFederation({ network, local });
  async function pageThrough(orderBy) {
    const seen = [];
    for (let page; page?.pageInfo.hasNextPage !== false;) {
      page = await federation.search({
        text: 'cafe',
        orderBy,
        first: 2,
        after: page?.pageInfo.endCursor,
      });
      seen.push(...page.hits.map(({ nodeId, id }) => nodeId[0] + id));
    }
    return seen.join(' ');
  }
  assert.equal(
    await pageThrough([{ field: 'company.name', direction: 'DESC' }]),
    'i3 i1 i4 q1 i2 q5',
  );
  assert.equal(await pageThrough([{ field: 'id', direction: 'DESC' }]), 'q5 i4 i3 i2 i1 q1');

  const { hits } = await federation.search({ text: 'cafa~ 3', highlight: true });
  assertCounts(hits, [
    {
      fields: { id: '3', 'company.name': 'Zeta' },
      highlights: {
        note: [
          {
            text: 'Café 3',
            ranges: [
              [0, 4],
              [5, 6],
            ],
          },
        ],
      },
    },
  ]);
  federation.close();
});

const numbered = () => indexOf([0, 1, 2].map((n) => ({ id: `r${n}`, n, parity: `p${n % 2}` })));

test('a wrapper around an index gets whole plans, and may answer later', async () => {
  const index = await numbered();
  const filters = [];
  const answer = async (plan) => (
    filters.push(...plan.probes.map((probe) => probe.filter)),
    index.answer(plan)
  );
  const federation = await createFederation({ network, local: { ...index, answer } });
  const { total } = await federation.query({
    filters: leaf('in', 'id', ['r1']),
    aggregations: ['parity'],
  });
  assert.equal(total, 1);
  assert.deepEqual(filters, Array(2).fill({ op: 'terms', field: 'id', values: ['r1'] }));
  assert.notEqual(filters[0], filters[1]);
});

test('an index refuses a malformed plan', async () => {
  const index = await numbered();
  for (const filter of [
    { op: 'and', children: 'x' },
    { op: 'missing', field: 7 },
    { op: 'terms', field: 'id', values: 'r0' },
    { op: 'terms', field: 'id', values: [null] },
    { op: 'range', field: 'n', gte: {} },
  ]) {
    assert.throws(() => ask(index, { measure: 'count', filter }), { code: 'invalid_request' });
  }
  assert.throws(() => index.answer({}), { code: 'invalid_request' });
});

test('a plan may hold more values than a reply', async () => {
  const filter = { op: 'terms', field: 'n', values: [1] };
  const probe = { measure: 'count', filter, unread: Array(4_000_001).fill(0) };
  assert.equal(ask(await numbered(), probe).count, 1);
});
