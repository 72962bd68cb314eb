// The couchbase kind, on index definitions of our own and on the stand-in.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createFederation } from '../../dist/index.js';
import { MISSING } from '../support/direct-count.mjs';
import { couchbaseIndex } from './support/couchbase-stand-in.mjs';
import { assertComplete, walk } from './support/paging.mjs';

async function federate(t, reply, settings) {
  const network = [
    { displayName: 'a', kind: 'couchbase', url: 'https://a.invalid', index: 'i', ...settings },
  ];
  const fetch = async (url, { body }) => Response.json(reply(JSON.parse(body ?? null)));
  const federation = await createFederation({ network, fetch });
  t.after(() => federation.close());
  return federation;
}
const clause = (op, fieldName, value) => ({ op, content: { fieldName, value } });

const property = (...fields) => ({ fields: fields.map((field) => ({ index: true, ...field })) });
const keyword = { type: 'text', analyzer: 'keyword' };
const words = { type: 'text' };

async function typesOf(t, mapping, fields) {
  const federation = await federate(t, () => ({ indexDef: { params: { mapping } } }), { fields });
  return Object.fromEntries((await federation.fields()).map(({ name, type }) => [name, type]));
}

test('a field is a keyword only if every type mapping agrees', async (t) => {
  const hotel = {
    city: property(words),
    name: property(words, keyword),
    stars: property({ type: 'number' }),
    country: property(keyword),
    pool: property({ type: 'boolean' }),
    rooms: { nested: true, properties: { view: property(keyword) } },
  };
  const inn = { city: property(keyword), stars: property(keyword), country: property(keyword) };
  const types = {
    hotel: { dynamic: false, properties: hotel },
    inn: { dynamic: false, properties: inn },
    closed: { enabled: false, properties: { country: property(words) } },
  };
  const mapping = { default_mapping: { enabled: false }, types };
  assert.deepEqual(await typesOf(t, mapping), { city: 'text', country: 'keyword', name: 'text' });

  // An inn may have a pool that is not indexed, unless the operator declares the field.
  const declared = { pool: 'boolean', city: 'keyword', absent: 'keyword' };
  assert.deepEqual(await typesOf(t, mapping, declared), { city: 'text', pool: 'boolean' });
});

test('a dynamic mapping splits the keywords that it does not list', async (t) => {
  const properties = {
    city: property(keyword, { ...keyword, name: 'whole_city' }),
    owner: { properties: { name: property(keyword) } },
  };
  const beside = (default_mapping) =>
    typesOf(t, { default_mapping, types: { hotel: { properties } } });
  assert.deepEqual(await beside({}), { city: 'text', 'owner.name': 'text' });
  assert.deepEqual(await beside({ properties: { owner: { dynamic: false } } }), { city: 'text' });
  assert.deepEqual(await beside({ default_analyzer: 'keyword' }), {
    city: 'keyword',
    'owner.name': 'keyword',
  });
  assert.deepEqual(await typesOf(t, { default_mapping: {} }, { city: 'keyword', n: 'number' }), {
    city: 'text',
    n: 'number',
  });
});

test('a property that is indexed by words and whole is filtered whole and searched by words', async (t) => {
  const properties = { city: property(words, { ...keyword, name: 'whole_city' }) };
  const mapping = { default_mapping: { dynamic: false, properties } };
  const records = ['New York', 'York', 'York'].map((city, id) => ({
    id: `${id}`,
    city,
    whole_city: city,
  }));
  const index = couchbaseIndex('p', records, { city: 'text', whole_city: 'keyword' });
  const reply = (body) => (body ? index(body) : { indexDef: { params: { mapping } } });
  const federation = await federate(t, reply, { records: true });
  const request = { filters: clause('not-in', 'city', ['York']), aggregations: ['city'] };
  const { total, aggregations } = assertComplete(await federation.query(request));
  assert.deepEqual([total, aggregations.city.buckets[0]], [1, { key: 'York', doc_count: 2 }]);
  const { hits } = await federation.search({ text: 'york', orderBy: [{ field: 'city' }] });
  assert.deepEqual(
    hits.map(({ id }) => id),
    ['0', '1', '2'],
  );
});

test('paging loses no record when JSON garbles the collection in front of each id', async (t) => {
  const records = ['a', 'b', 'c', 'd', 'e'].map((id) => ({ id, n: 1 }));
  const index = couchbaseIndex('p', records, { n: 'integer' });
  function reply(body) {
    // The replacement character sorts after every id, as it does after the byte that it replaces.
    const found = index(body);
    for (const { sort } of found.hits ?? []) sort.push(`\uFFFD\0\0\0${sort.pop()}`);
    return found;
  }
  const federation = await federate(t, reply, { records: true });
  const names = await walk(federation, { orderBy: [{ field: 'n' }] }, 2);
  assert.deepEqual(names, ['a/a', 'a/b', 'a/c', 'a/d', 'a/e']);
});

test("the service waits as long as the node's timeoutMs, not its own ten seconds", async (t) => {
  const index = couchbaseIndex('p', [], { n: 'integer' });
  const waits = [];
  function reply(body) {
    if (body) waits.push(body.ctl.timeout);
    return index(body);
  }
  for (const timeoutMs of [undefined, 90_000])
    await (await federate(t, reply, { timeoutMs })).query();
  assert.deepEqual(waits, [60_000, 90_000]);
});

test('a line break is a value, and excluding what no record has leaves them all', async (t) => {
  const records = [{ id: '1', note: 'two\nlines' }, { id: '2' }];
  const federation = await federate(t, couchbaseIndex('p', records, { note: 'keyword' }));
  const totalOf = async (filters) => assertComplete(await federation.query({ filters })).total;
  assert.equal(await totalOf(clause('in', 'note', [MISSING])), 1);
  assert.equal(await totalOf(clause('not-in', 'note', ['z*'])), 2);
});

test('a day ends before the next starts, as times are kept in nanoseconds', async (t) => {
  const index = couchbaseIndex('p', [], { seen: 'date' });
  const queries = [];
  const federation = await federate(t, (body) => {
    if (body) queries.push(body.query);
    return index(body);
  });
  await federation.query({ filters: clause('in', 'seen', ['2024-01-31']) });
  assert.deepEqual(queries, [
    { field: 'seen', start: '2024-01-31T00:00:00.000Z', end: '2024-02-01T00:00:00.000Z' },
  ]);
});
