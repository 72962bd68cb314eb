import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setImmediate } from 'node:timers/promises';
import { applyEvents, createLocalIndex } from '../../dist/local.js';
import { createRandom } from '../support/random.mjs';
import {
  ask,
  askHits,
  indexOf,
  invoices,
  randomEvents,
  recordsOf,
  remove,
  shuffled,
  upsert,
} from './support.mjs';

const create = (domain = invoices) => createLocalIndex({ domain });

/** What the events must leave, worked out from the newest of each. Versions must not tie. */
function expectedRecords(events) {
  const inOrder = events.toSorted((a, b) => a.version - b.version);
  const newest = new Map(inOrder.map((event) => [`${event.entity} ${event.id}`, event]));
  const records = {};
  for (const { entity, id, data } of newest.values()) {
    if (entity !== 'invoice' || !data) continue;
    const { company: own, productIds, ...plain } = data;
    const known = newest.get(`company ${data.companyId}`);
    const company = known ? known.data : own;
    const labels = productIds.map((key) => newest.get(`product ${key}`)?.data?.label ?? []);
    const orNone = (value) => (value?.length === 0 ? undefined : value);
    records[id] = {
      ...plain,
      id,
      productIds: orNone(productIds),
      'company.name': company?.name,
      'company.staff': company?.staff,
      'products.label': orNone(labels.length === 1 ? labels[0] : labels.flat()),
    };
  }
  return JSON.parse(JSON.stringify(records));
}

test('any order of events, with repeats, leaves the newest of everything', async () => {
  for (let seed = 1; seed <= 25; seed++) {
    const random = createRandom(seed);
    const events = randomEvents(random, 120).map((event, version) => ({ ...event, version }));
    const index = await create();
    const report = await index.apply(shuffled([...events, ...events.slice(0, 50)], random));
    assert.deepEqual(report, { accepted: 170, rejected: 0, errors: [] });
    assert.deepEqual(recordsOf(index), expectedRecords(events), `seed ${seed}`);
  }
});

test('tied versions and a load at any point give one index, scores included', async () => {
  const file = [
    { id: 'i1', companyId: 'c1', note: 'urgent' },
    { id: 'loaded', companyId: 'c2' },
  ];
  const search = { text: [{ match: 'word', text: 'urgent' }] };
  for (let seed = 1; seed <= 15; seed++) {
    const random = createRandom(seed);
    const events = randomEvents(random, 120);
    const outcomes = [];
    for (const cut of [0, 60, 120]) {
      const index = await create();
      const order = shuffled(events, random);
      await index.apply(order.slice(0, cut));
      askHits(index, search);
      await index.load(file);
      await index.apply(order.slice(cut));
      outcomes.push([index.discover(), recordsOf(index), askHits(index, search)]);
    }
    assert.deepEqual(outcomes.slice(1), [outcomes[0], outcomes[0]], `seed ${seed}`);
  }
});

test('a hard delete outlasts replays and reloads, until a newer upsert', async () => {
  const index = await create();
  await index.apply([
    remove('invoice', 1, 5),
    upsert('invoice', 1, 4, {}),
    upsert('invoice', '1', 5, {}),
  ]);
  await index.load([{ id: 1 }]);
  assert.deepEqual(recordsOf(index), {});
  await index.apply([
    upsert('invoice', 1, 2n ** 60n + 1n, { total: 2 }),
    remove('invoice', 1, 2n ** 60n),
  ]);
  assert.deepEqual(recordsOf(index), { 1: { id: '1', total: 2 } });
});

test('renaming a company reaches every index, under every path', async () => {
  const company = { entity: 'company', fields: ['name'] };
  const references = { buyer: { ...company, key: 'from' }, seller: { ...company, key: 'to' } };
  const orders = await indexOf([{ id: 'o', from: 7, to: 7 }], { index: 'order', references });
  const billed = await indexOf([{ id: 'i', companyId: 7 }], invoices);
  await orders.load('id,name\n7,Old', { entity: 'company' });
  assert.equal(recordsOf(orders).o['seller.name'], 'Old');

  const events = [
    upsert('company', 7, 1, { name: 'New' }),
    remove('order', 'x', 1),
    remove('cat', 1, 1),
  ];
  const { errors } = await applyEvents([orders, billed], events);
  assert.deepEqual(
    errors.map(({ index }) => index),
    [2],
  );
  assert.deepEqual(recordsOf(orders).o, {
    id: 'o',
    from: '7',
    to: '7',
    'buyer.name': 'New',
    'seller.name': 'New',
  });
  assert.equal(recordsOf(billed).i['company.name'], 'New');
});

test('records can refer to records', async () => {
  const references = { boss: { entity: 'staff', key: 'bossId', fields: ['name'] } };
  const index = await indexOf('id,name,bossId\n1,Ann,\n2,Bo,1', { index: 'staff', references });
  await index.apply([upsert('staff', 1, 1, { name: 'Anne' })]);
  assert.deepEqual(recordsOf(index), {
    1: { id: '1', name: 'Anne' },
    2: { id: '2', name: 'Bo', bossId: '1', 'boss.name': 'Anne' },
  });
});

test('a bad event is reported and loses no other', async () => {
  const bad = [
    ['{"entity":', /not valid JSON/],
    [undefined, /not valid JSON/],
    [7, /must be an object/],
    [{ ...remove('invoice', 1, 1), op: 'erase' }, /op must be/],
    [remove('invoice', 1, -1), /version must be a whole number/],
    [remove('invoice', 1), /version must be a whole number/],
    [remove('invoice', undefined, 1), /needs one value in "id"/],
    [remove('invoce', 1, 1), /"invoce" is not one of "company", "invoice", "product"/],
    [upsert('invoice', 1, 1), /needs the whole row/],
    [upsert('invoice', 1, 1, { id: 2 }), /id is "1", but its data has "2"/],
    [upsert('invoice', 0, 9, { fresh: 1, total: 'lots' }), /"lots" in "total" is not a number/],
    [upsert('company', 1, 1, { staff: 1.5 }), /not a whole number/],
  ];
  const index = await create();
  const heard = [];
  const events = bad.flatMap(([event], i) => [event, upsert('invoice', i, 1, {})]);
  const report = await index.apply(events, { onError: (fault) => heard.push(fault) });
  assert.deepEqual(
    [report.accepted, report.rejected, heard],
    [bad.length, bad.length, report.errors],
  );
  report.errors.forEach((fault, i) => {
    assert.deepEqual([fault.index, fault.event], [2 * i, bad[i][0]]);
    assert.match(fault.message, bad[i][1]);
  });
  assert.equal(ask(index, { measure: 'count' }).count, bad.length);
  assert.ok(!('fresh' in index.discover().fields));
});

test('each event of a stream is seen before the next is asked for', async () => {
  const index = await create();
  const counts = [];
  const unsubscribe = index.subscribe(() => counts.push(ask(index, { measure: 'count' }).count));
  async function* consumer() {
    yield { offset: '0', value: Buffer.from(JSON.stringify(upsert('invoice', 1, 1, {}))) };
    assert.deepEqual(counts, [1]);
    yield JSON.stringify(upsert('invoice', 1, 1, {}));
    yield [upsert('invoice', 2, 1, {}), upsert('invoice', 3, 1, {})];
    unsubscribe();
    yield remove('invoice', 1, 2);
    throw new Error('The broker went away.');
  }
  await assert.rejects(index.apply(consumer()), /broker/);
  assert.deepEqual(
    [counts, Object.keys(recordsOf(index))],
    [
      [1, 3],
      ['2', '3'],
    ],
  );
});

test('a signal or close ends a stream that has gone quiet', async () => {
  async function* quiet() {
    yield upsert('invoice', 1, 1, {});
    await new Promise(() => {});
  }
  const index = await create();
  const stop = new AbortController();
  const [aborted, closed] = [index.apply(quiet(), { signal: stop.signal }), index.apply(quiet())];
  await setImmediate();
  stop.abort();
  assert.equal((await aborted).accepted, 1);
  index.close();
  assert.equal((await closed).accepted, 1);
  await assert.rejects(index.apply([]), { code: 'closed' });
  await assert.rejects(index.load([]), { code: 'closed' });
});

test('undeclared fields whose JSON types vary give one index in every order', async () => {
  const references = {
    company: { key: 'companyId', fields: ['id', 'size'] },
    parent: { key: 'parentId', entity: 'invoice', fields: ['rank'] },
  };
  const values = [
    1,
    2,
    1.5,
    1e21,
    2 ** 60,
    true,
    false,
    'a',
    '1',
    'true',
    '',
    [1, 2],
    [1, 'a'],
    null,
  ];
  const types = new Set();
  for (let seed = 1; seed <= 30; seed++) {
    const random = createRandom(seed);
    const { int, pick, list, maybe } = random;
    const pool = list(2, 3, () => pick(values));
    const value = () => maybe(0.7, () => pick(pool));
    const events = list(16, 16, () => {
      const company = { id: value(), size: value() };
      const own = { rank: value(), company, parent: { rank: value() } };
      const links = { companyId: int(1, 3), parentId: int(1, 6) };
      // `Total` is a field of its own only beside `total`.
      const totals = { total: maybe(0.5, () => 1), Total: int(2, 3) };
      return pick([
        upsert('invoice', int(1, 4), int(1, 2), { ...own, ...links, ...totals }),
        upsert('company', int(1, 2), int(1, 2), { size: value() }),
      ]);
    });
    const outcomes = [];
    for (const order of [events, events.toReversed(), shuffled([...events, ...events], random)]) {
      const index = await create({ index: 'invoice', fields: { total: 'number' }, references });
      assert.deepEqual((await index.apply(order)).errors, [], `seed ${seed}`);
      outcomes.push([index.discover(), recordsOf(index)]);
      types.add(index.discover().fields.rank);
      index.close();
    }
    assert.deepEqual(outcomes.slice(1), [outcomes[0], outcomes[0]], `seed ${seed}`);
  }
  assert.ok(types.has('keyword') && types.size > 1);
});

test('a field of several JSON types is a keyword, unless a file has typed it', async () => {
  const index = await indexOf([{ id: 0, age: 3 }], { index: 'i' });
  const event = (id, data) => `{"entity":"i","id":${id},"version":1,"op":"upsert","data":${data}}`;
  await index.apply([event(1, '{"x":1.0}'), event(2, '{"x":[2.5,1]}')]);
  await index.apply([upsert('i', 1, 0, { x: 7n })]);
  assert.equal(index.discover().fields.x, 'number');
  const { errors } = await index.apply([
    event(3, '{"x":true}'),
    event(4, '{"x":1.0}'),
    event(5, '{"age":"old"}'),
  ]);
  assert.deepEqual(index.discover().fields, { age: 'long', id: 'keyword', x: 'keyword' });
  assert.deepEqual(
    Object.values(recordsOf(index)).map(({ x }) => x),
    [undefined, '1', ['2.5', '1'], 'true', '1'],
  );
  assert.match(errors[0].message, /"old" in "age" is not a number/);
});
