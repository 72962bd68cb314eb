// The couchbase kind, on index definitions of our own and on the stand-in.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { MISSING } from '../support/direct-count.mjs';
import { couchbaseIndex } from './support/couchbase-stand-in.mjs';
import { assertComplete } from './support/paging.mjs';
import { federateStored } from './support/stored-nodes.mjs';

const federate = (t, reply) =>
  federateStored(t, { a: reply }, () => ({ kind: 'couchbase', index: 'i' }));
const clause = (op, fieldName, value) => ({ op, content: { fieldName, value } });

const property = (...fields) => ({ fields: fields.map((field) => ({ index: true, ...field })) });
const keyword = { type: 'text', analyzer: 'keyword' };
const words = { type: 'text' };

async function typesOf(t, mapping) {
  const federation = await federate(t, () => ({ indexDef: { params: { mapping } } }));
  return Object.fromEntries((await federation.fields()).map(({ name, type }) => [name, type]));
}

test('a field is a keyword only if every type mapping agrees', async (t) => {
  const hotel = {
    city: property(words),
    name: property(words, keyword),
    stars: property({ type: 'number' }),
    country: property(keyword),
    rooms: { nested: true, properties: { view: property(keyword) } },
  };
  const inn = { city: property(keyword), stars: property(keyword), country: property(keyword) };
  const types = {
    hotel: { dynamic: false, properties: hotel },
    inn: { dynamic: false, properties: inn },
    closed: { enabled: false, properties: { country: property(words) } },
  };
  assert.deepEqual(await typesOf(t, { default_mapping: { enabled: false }, types }), {
    city: 'text',
    country: 'keyword',
    name: 'text',
  });
});

test('a dynamic mapping splits the keywords that it does not list', async (t) => {
  const properties = {
    city: property(keyword, { ...keyword, name: 'whole_city' }),
    owner: { properties: { name: property(keyword) } },
  };
  const beside = (default_mapping, more) =>
    typesOf(t, { default_mapping, types: { hotel: { properties } }, ...more });
  const whole = { city: 'keyword', 'owner.name': 'keyword', whole_city: 'keyword' };
  assert.deepEqual(await beside({}), { ...whole, city: 'text', 'owner.name': 'text' });
  assert.deepEqual(await beside({ properties: { owner: { dynamic: false } } }), {
    ...whole,
    city: 'text',
  });
  assert.deepEqual(await beside({ default_analyzer: 'keyword' }), whole);
  assert.deepEqual(await beside({}, { index_dynamic: false }), whole);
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
