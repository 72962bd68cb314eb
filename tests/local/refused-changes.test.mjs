// An index is right, or its node says that it is out of date. Each test runs on a local index, and on
// a writer with a real OpenSearch that an `opensearch` node reads.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { after, describe, test } from 'node:test';
import { createFederation } from '../../dist/index.js';
import { createLocalIndex, createOpenSearchWriter } from '../../dist/local.js';
import { dropIndex, startOpenSearch } from '../servers/index.mjs';
import { cases, change, domain, placeholders, postgresql } from './event-cases.mjs';
import { upsert } from './support.mjs';

const { url, stop } = await startOpenSearch();
const made = [];
after(async () => {
  for (const name of made.flatMap((name) => [name, `crosstally-ledger-${name}`])) {
    await dropIndex(url, name);
  }
  await stop();
});

function freshName() {
  made.push(`scratch-${randomUUID()}`);
  return made.at(-1);
}

const nodeOf = (index) => ({ displayName: 'W', kind: 'opensearch', url, index, records: true });

// Each gives `open`, for what takes the events, and the options of a federation that reads them.
const stores = {
  async 'a local index'(settings) {
    const local = await createLocalIndex({ domain: settings });
    return { open: () => local, options: { local } };
  },
  // Every call of `open` is a restart.
  'a written index'(settings) {
    const domain = { entity: 'invoice', ...settings, index: freshName() };
    return {
      open: () => createOpenSearchWriter({ domain, url }),
      options: { network: [nodeOf(domain.index)] },
    };
  },
};

async function read(options, fields = ['status']) {
  const federation = await createFederation(options);
  try {
    const { complete, exact, nodes } = await federation.query();
    const { hits } = await federation.search({ fields, first: 100 });
    const isWhole = nodes[0].reason === undefined;
    assert.deepEqual([complete, exact, nodes[0].status], [isWhole, isWhole, 'OK']);
    if (!isWhole) assert.match(`${nodes[0].reason}: ${nodes[0].errors}`, /^partial: .*out of date/);
    return { isWhole, records: Object.fromEntries(hits.map(({ id, fields }) => [id, fields])) };
  } finally {
    federation.close();
  }
}

// One index for all cases would be marked for good by the first, so each has ids of its own and
// ends by forgetting its refusals.
function withId(event, id) {
  const side = (row) => row && { ...row, id };
  if (event.entity) return { ...event, id };
  return event.op ? { ...event, before: side(event.before), after: side(event.after) } : event;
}

for (const [storeName, create] of Object.entries(stores)) {
  describe(storeName, async () => {
    const shared = await create(domain);
    const target = await shared.open();

    for (const [name, { events, statuses, refusals = [], anyOrder }] of Object.entries(cases)) {
      test(name, async () => {
        await target.forgetRefusedChanges();
        const orders = anyOrder ? [events, events.toReversed()] : [events];
        for (const [i, order] of orders.entries()) {
          const id = `${name} ${i}`;
          const [first, ...rest] = order.map((event) => withId(event, id));
          // The first is stored before the others come.
          const errors = [await target.apply([first]), await target.apply(rest)].flatMap(
            (report) => report.errors,
          );
          assert.equal(errors.length, refusals.length, JSON.stringify(errors));
          errors.forEach(({ message }, at) => assert.match(message, refusals[at]));
          const { isWhole, records } = await read(shared.options);
          assert.deepEqual(records[id] ? [records[id].status] : [], statuses);
          assert.equal(isWhole, refusals.length === 0);
        }
      });
    }

    test("a row's next change repairs its refused one, and an older change does not", async () => {
      const { open, options } = await create(domain);
      const at = (lsn, status) => change('u', postgresql(lsn - 1, lsn), status);
      await (await open()).apply([at(10, 'a'), at(30, placeholders.text)]);
      await (await open()).apply([at(20, 'b'), withId(at(40, 'other'), 2)]);
      assert.equal((await read(options)).isWhole, false);
      const [{ message, ...row }] = await (await open()).refusedChanges();
      assert.deepEqual(row, { entity: 'invoice', id: '1' });
      assert.match(message, /REPLICA IDENTITY/);

      const snapshot = postgresql(45, 50, { lsn: null, snapshot: 'incremental', ts_ms: 9_000 });
      await (await open()).apply([change('r', snapshot, 'c')]);
      // The refused change comes again, now outdated.
      assert.equal((await (await open()).apply([at(30, placeholders.text)])).rejected, 1);
      assert.deepEqual(await read(options), {
        isWhole: true,
        records: { 1: { status: 'c' }, 2: { status: 'other' } },
      });
      assert.deepEqual(await (await open()).refusedChanges(), []);
    });

    test('a corrected event repairs it too, but nothing repairs an unreadable one', async () => {
      const { open, options } = await create(domain);
      const target = await open();
      const steps = [
        [[upsert('order', 1, 1, {}), '', null], true],
        [[upsert('invoice', 1, 1, { issued: 'soon' })], false],
        [[upsert('invoice', 1, 1, { issued: '2024-01-31' })], true],
        [[Uint8Array.of(0xff)], false],
        [[upsert('invoice', 1, 2, {})], false],
      ];
      for (const [events, isWhole] of steps) {
        await target.apply(events);
        assert.deepEqual([events, (await read(options)).isWhole], [events, isWhole]);
      }
      await target.forgetRefusedChanges();
      assert.equal((await read(options)).isWhole, true);
    });

    test('refusals past the limit of the list are not lost', async () => {
      const target = await (await create(domain)).open();
      const all = (data) =>
        Array.from({ length: 1_002 }, (_, id) => upsert('invoice', id, 1, data));
      await target.apply(all({ issued: 'soon' }));
      assert.equal((await target.refusedChanges()).length, 1_001);
      await target.apply(all({}));
      assert.deepEqual(await target.refusedChanges(), [
        { message: 'More changes were refused than can be listed.' },
      ]);
    });

    test('the cures work: an entity with its schema, and a stated unit', async () => {
      const eventDateUnits = { issued: 'milliseconds' };
      const { open, options } = await create({
        ...domain,
        entity: 'public.invoice',
        eventDateUnits,
      });
      const { errors } = await (
        await open()
      ).apply([
        change('c', postgresql(1, 2), { issued: 253402214400000 }),
        change('d', postgresql(3, 4, { schema: 'audit' })),
      ]);
      assert.match(errors.map(({ message }) => message).join(), /^The entity "invoice" is not one/);
      const { isWhole, records } = await read(options, ['issued']);
      assert.deepEqual([isWhole, records[1].issued.slice(0, 10)], [true, '9999-12-31']);
    });
  });
}

test('an open federation hears that its local index refused a change', async (t) => {
  const local = await createLocalIndex({ domain });
  const federation = await createFederation({ local });
  t.after(() => federation.close());
  assert.equal((await federation.query()).complete, true);
  await local.apply(['{"entity":']);
  assert.equal((await federation.query()).complete, false);
  await local.forgetRefusedChanges();
  assert.equal((await federation.query()).complete, true);
});

test('writers that refuse and repair at once lose no refusal', async () => {
  const { open, options } = stores['a written index'](domain);
  const writers = [await open(), await open(), await open()];
  const bad = (id) => upsert('invoice', id, 1, { issued: 'soon' });
  await Promise.all(writers.map((writer, id) => writer.apply([bad(id), bad('shared')])));
  const listed = await writers[0].refusedChanges();
  assert.deepEqual(
    listed.map(({ id }) => id),
    ['0', '1', '2', 'shared'],
  );
  await Promise.all(
    writers.map((writer, id) =>
      writer.apply([id, 'shared'].map((row) => upsert('invoice', row, 2, {}))),
    ),
  );
  assert.equal((await read(options)).isWhole, true);
});

test('an index and ledger of format 1 open whole, and take further events', async () => {
  const written = JSON.parse(
    readFileSync(new URL('fixtures/written-by-0.1.0.json', import.meta.url)),
  );
  const index = freshName();
  async function put(path, body) {
    const headers = { 'Content-Type': 'application/json' };
    const response = await fetch(`${url}/${path}`, {
      method: 'PUT',
      headers,
      body: JSON.stringify(body),
    });
    assert.ok(response.ok, await response.text());
  }
  for (const [name, { definition, documents }] of [
    [index, written.records],
    [`crosstally-ledger-${index}`, written.ledger],
  ]) {
    await put(name, definition);
    for (const [id, source] of Object.entries(documents)) {
      await put(`${name}/_doc/${encodeURIComponent(id)}?refresh`, source);
    }
  }
  const fields = ['status', 'rank', 'company.name', 'product.label'];
  const options = { network: [nodeOf(index)] };
  const before = {
    f: { status: 'loaded', 'company.name': 'Acme' },
    1: { status: 'open', rank: '1', 'company.name': 'Acme' },
    2: { status: 'open' },
    3: { status: 'paid', rank: 'high', 'product.label': 'nut' },
  };
  const writer = await createOpenSearchWriter({ domain: { ...written.domain, index }, url });
  assert.deepEqual(await read(options, fields), { isWhole: true, records: before });

  const outdated = [
    withId(change('c', postgresql(1100, 1150), 'deleted since'), 4),
    withId(change('u', postgresql(1010, 1020), 'changed since'), 3),
    upsert('company', 'c', 4, { name: 'Renamed since' }),
  ];
  assert.deepEqual((await writer.apply([...written.events, ...outdated])).errors, []);
  assert.deepEqual(await read(options, fields), { isWhole: true, records: before });

  const product = written.events.at(-1);
  const { errors } = await writer.apply([
    withId(change('d', postgresql(null, 900)), 2),
    withId(change('c', postgresql(1250, 1300), 'back'), 4),
    upsert('company', 'c', 6, { name: 'Apex' }),
    { ...product, source: { ...product.source, pos: 500 }, after: { id: 'p', label: 'bolt' } },
  ]);
  assert.deepEqual(errors, []);
  assert.deepEqual((await read(options, fields)).records, {
    f: { status: 'loaded', 'company.name': 'Apex' },
    1: { status: 'open', rank: '1', 'company.name': 'Apex' },
    3: { status: 'paid', rank: 'high', 'product.label': 'bolt' },
    4: { status: 'back' },
  });
});
