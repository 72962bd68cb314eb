// Couchbase and App Search on their stand-ins, a kind of the caller's own, and untidy local indexes.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createFederation } from '../../dist/index.js';
import { createLocalIndex } from '../../dist/local.js';
import { createSchema } from '../../dist/graphql.js';
import { handlerFor } from '../support/graphql-handler.mjs';
import { listen } from '../support/loopback.mjs';
import { startAppSearch } from '../kinds/support/appsearch-server.mjs';
import { couchbaseIndex } from '../kinds/support/couchbase-stand-in.mjs';
import { serveJson } from '../kinds/support/json-server.mjs';
import { MISSING } from '../support/direct-count.mjs';
import { leaf } from '../support/sqon.mjs';

const sex = { type: 'keyword', values: ['Female', 'Male'], missing: ['n/a'] };
const spellings = ['Female', 'FEMALE', ' fEmale ', 'male', 'N/A', 'Other', undefined];
const records = spellings.map((status, i) => ({ id: `r${i}`, status }));

async function federate(t, dictionary, remoteNodes, options) {
  const federation = await createFederation({ network: { dictionary, remoteNodes }, ...options });
  t.after(() => federation.close());
  return federation;
}

const totalOf = async (federation, ...clause) =>
  (await federation.query({ filters: leaf(...clause) })).total;

async function assertMatchesLoosely(federation) {
  const { buckets } = (await federation.query({ aggregations: ['status'] })).aggregations.status;
  const expected = { Female: 3, Male: 1, Other: 1, [MISSING]: 2 };
  assert.deepEqual(Object.fromEntries(buckets.map((b) => [b.key, b.doc_count])), expected);
  for (const [key, count] of Object.entries(expected)) {
    assert.equal(await totalOf(federation, 'in', 'status', key), count, key);
  }
}

test('values match loosely on Couchbase', async (t) => {
  const fts = couchbaseIndex('p', records, { status: 'keyword' });
  const server = await serveJson(({ body }) => fts(body));
  t.after(server.stop);
  const node = { displayName: 'A', kind: 'couchbase', url: server.origin, index: 'p' };
  await assertMatchesLoosely(await federate(t, { status: sex }, [node]));
});

test("values match loosely on a kind of the caller's own, which knows only plain terms", async (t) => {
  function matches(row, { op, field, values, children }) {
    if (op === 'and') return children.every((child) => matches(row, child));
    if (children) return children.some((child) => matches(row, child)) === (op === 'or');
    return { terms: values?.includes(row[field]), missing: !row[field] }[op] ?? assert.fail(op);
  }
  function answerOne({ measure, filter, field }) {
    const rows = records.filter((row) => matches(row, filter));
    if (measure === 'count') return { count: rows.length };
    const keys = rows.flatMap((row) => row[field] ?? []);
    return { buckets: keys.map((key) => ({ key, count: 1 })), missing: rows.length - keys.length };
  }
  const own = {
    capabilities: { terms: true },
    discover: () => ({ fields: { status: 'keyword' } }),
    answer: ({ probes }) => ({ answers: probes.map(answerOne) }),
  };
  const nodes = [{ displayName: 'A', kind: 'own' }];
  await assertMatchesLoosely(await federate(t, { status: sex }, nodes, { kinds: { own } }));
});

test('values match loosely on a file that is served as an Arranger node', async (t) => {
  const serve = async (rows) => {
    const server = await listen(
      handlerFor(await createSchema(await federateRows(t, undefined, { A: rows }))),
    );
    t.after(server.stop);
    return [{ displayName: 'A', graphqlUrl: server.origin, documentType: 'file' }];
  };
  await assertMatchesLoosely(await federate(t, { status: sex }, await serve(records)));

  const values = ['a|b (c)*', '<é>.', '[Not known]', 'x-y\\z'];
  const rows = values.map((value) => ({ status: [` ${value.toUpperCase()}`, ' '] }));
  const status = { type: 'keyword', values, missing: [''] };
  const federation = await federate(t, { status }, await serve([...rows, { status: [' '] }]));
  for (const value of [...values, MISSING]) {
    assert.equal(await totalOf(federation, 'in', 'status', value, { literal: true }), 1, value);
  }
});

test('App Search, which cannot list its values, finds the usual spellings', async (t) => {
  const server = await startAppSearch(
    { items: records.map(({ id, status }) => ({ id, colour: status })) },
    8,
  );
  t.after(server.stop);
  const fields = { colour: 'keyword' };
  const node = { displayName: 'A', kind: 'appsearch', url: server.origin, index: 'items', fields };
  const federation = await federate(t, { status: sex }, [
    { ...node, fieldMap: { status: 'colour' } },
  ]);
  assert.equal(await totalOf(federation, 'in', 'status', ['Female', 'Male']), 3);
});

async function federateRows(t, dictionary, rowsByNode, settings = {}) {
  const local = [];
  for (const [index, rows] of Object.entries(rowsByNode)) {
    local.push(await createLocalIndex({ domain: { index } }));
    await local.at(-1).load(rows);
  }
  const nodes = local.map(({ name }) => ({ displayName: name, kind: 'local', index: name }));
  return federate(
    t,
    dictionary,
    nodes.map((node) => ({ ...node, ...settings })),
    { local },
  );
}

test('the node whose type disagrees with the dictionary is blamed, even in a majority', async (t) => {
  const [odd, right] = [
    [{ age: 'old' }, { age: 'young' }],
    [{ age: 70 }, { age: 30 }],
  ];
  const federation = await federateRows(
    t,
    { age: { type: 'number' } },
    { A: odd, B: odd, C: right },
  );
  const [{ type, conflicts }] = await federation.fields();
  assert.deepEqual([type, conflicts.map(({ nodeId }) => nodeId)], ['number', ['A', 'B']]);
  const result = await federation.query({ filters: leaf('gte', 'age', 65), aggregations: ['age'] });
  assert.deepEqual([result.total, result.undecided, result.aggregations.age.stats.avg], [1, 4, 70]);
  assert.deepEqual(
    result.nodes.map((node) => node.missingFields),
    [['age'], ['age'], []],
  );
});

test('keys are in natural order', async (t) => {
  const rows = ['T10', 'T2', 't3', '10', '9', '-1.5'].map((size, i) => ({ size, n: 10 - 2 * i }));
  const federation = await federateRows(t, undefined, { A: rows });
  const { aggregations } = await federation.query({
    aggregations: { size: { order: 'key' }, n: { order: 'key' } },
  });
  const keysOf = (name) => aggregations[name].buckets.map(({ key }) => key).join(' ');
  assert.deepEqual([keysOf('size'), keysOf('n')], ['-1.5 9 10 T2 t3 T10', '0 2 4 6 8 10']);
});

test('null in a valueMap keeps a number a number, also without a dictionary', async (t) => {
  const rows = [{ age: 20 }, { age: 40 }, { age: 999 }];
  const federation = await federateRows(
    t,
    undefined,
    { A: rows },
    { valueMap: { age: { 999: null } } },
  );
  const { stats, missing, exact } = (await federation.query({ aggregations: ['age'] })).aggregations
    .age;
  assert.deepEqual([stats.avg, stats.max, missing, exact], [30, 40, 1, true]);
});

test('stats are not exact where a list holds a code beside a real number', async (t) => {
  const rows = [{ age: [20, 999] }, { age: [40] }, { age: [999] }];
  const federation = await federateRows(
    t,
    { age: { type: 'number', missing: [999] } },
    { A: rows },
  );
  const { aggregations } = await federation.query({
    aggregations: { age: { stats: true }, young: { field: 'age', ranges: [{ to: 30 }] } },
  });
  assert.deepEqual(aggregations.age.causes, [{ code: 'codes_in_lists', nodeId: 'A' }]);
  const { exact, missing, ranges } = aggregations.young;
  assert.deepEqual([exact, missing, ranges.buckets[0].doc_count], [true, 1, 1]);
});
