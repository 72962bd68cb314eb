// Debezium's change events, in the shapes that its connectors write. No connector runs here.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createLocalIndex } from '../../dist/local.js';
import { invoices, recordsOf } from './support.mjs';

const create = (domain = invoices) => createLocalIndex({ domain });

const logPositions = {
  PostgreSQL: [{ lsn: 99 }, { lsn: 99 }, { lsn: 2n ** 55n }],
  MySQL: [
    { file: 'mysql-bin.000009', pos: 900, row: 0 },
    { file: 'mysql-bin.000010', pos: 4, row: 0 },
    { file: 'mysql-bin.000010', pos: 4, row: 1 },
  ],
  'SQL Server': [
    { commit_lsn: '00000027:00000758:0005', change_lsn: null },
    { commit_lsn: '00000027:00000ac0:0007', change_lsn: '00000027:00000ac0:0002' },
    { commit_lsn: '00000027:00000ac0:0007', change_lsn: '00000027:00000ac0:0003' },
  ],
  Db2: [
    { commit_lsn: '00000000:00001b4d:000000000004ab12', change_lsn: null },
    ...['ab20', 'ab21'].map((end) => ({
      commit_lsn: '00000000:00001b50:000000000004ab30',
      change_lsn: `00000000:00000000:000000000004${end}`,
    })),
  ],
  Oracle: [{ scn: '99' }, { scn: '100', ssn: 0 }, { scn: '100', ssn: 1 }],
  'a source with only a clock': [{ ts_ms: 1 }, { ts_ms: 2 }, { ts_ms: 3 }],
};

for (const [database, positions] of Object.entries(logPositions)) {
  test(`Debezium events are ordered for ${database}`, async () => {
    const change = (op, at, id, status) => ({
      op,
      source: { table: 'invoice', ts_ms: 5, ...positions[at] },
      before: op === 'd' ? { id, total: 'ignored' } : null,
      after: op === 'd' ? null : { id, status },
    });
    const events = [
      ...[change('r', 0, 1, 'draft'), change('u', 1, 1, 'open'), change('u', 2, 1, 'paid')],
      ...[change('r', 0, 2, 'open'), { schema: null, payload: change('d', 1, 2) }, null],
    ];
    for (const order of [events, events.toReversed()]) {
      const index = await create();
      assert.deepEqual((await index.apply(order)).errors, []);
      assert.deepEqual(recordsOf(index), { 1: { id: '1', status: 'paid' } });
    }
  });
}

test("Debezium's days, microseconds and nanoseconds become dates", async () => {
  const ms = Date.UTC(2024, 0, 31);
  const change = (issued, id) => ({
    op: 'c',
    source: { table: 'invoice', lsn: 1 },
    after: { id, issued },
  });
  const columns = [{ field: 'issued', name: 'io.debezium.time.MicroTimestamp' }];
  const index = await create();
  const { errors } = await index.apply([
    ...[ms / 86_400_000, ms, ms * 1e3, ms * 1e6].map(change),
    { schema: { fields: [{ field: 'after', fields: columns }] }, payload: change(5000, 4) },
  ]);
  const dates = Object.values(recordsOf(index)).map(({ issued }) => Date.parse(issued));
  assert.deepEqual(dates, [ms, ms, ms, ms, 5]);
  assert.deepEqual(errors, []);
});

const postgresql = (lastCommit, lsn, more) => ({
  sequence: JSON.stringify([lastCommit, lsn].map((position) => position && String(position))),
  lsn,
  ...more,
});
const sqlServer = (change_lsn, event_serial_no) => ({
  commit_lsn: '00000028:00000040:0007',
  change_lsn,
  event_serial_no,
});
const incremental = { snapshot: 'incremental', ts_ms: Date.UTC(2024, 0, 1) };

// The earlier change, then the later, each as its op and position.
const successions = {
  'an incremental snapshot of PostgreSQL, then a change': [
    ['r', postgresql(400, 500, { ...incremental, lsn: null })],
    ['u', postgresql(510, 600)],
  ],
  'a change, then an incremental snapshot of PostgreSQL': [
    ['u', postgresql(100, 200)],
    ['r', postgresql(400, 500, { ...incremental, lsn: null })],
  ],
  'a snapshot, then a transaction that was open during it': [
    ['r', postgresql(null, 500)],
    ['u', postgresql(520, 450)],
  ],
  'two changes of such a transaction': [
    ['u', postgresql(520, 450)],
    ['u', postgresql(520, 460)],
  ],
  'a snapshot of SQL Server without a position, then a change': [
    ['r', { ...incremental, commit_lsn: null, change_lsn: null }],
    ['u', sqlServer('00000028:00000040:0002', 2)],
  ],
  'a snapshot of MySQL without a position, then a change': [
    ['r', { ...incremental, file: '', pos: 0, row: 0 }],
    ['u', { file: 'binlog.000001', pos: 4, row: 0 }],
  ],
  'an update that SQL Server writes as a delete and an insert': [
    ['d', sqlServer('00000028:00000040:0002', 1)],
    ['c', sqlServer('00000028:00000040:0002', 2)],
  ],
  'a transaction that spans two log files of SQL Server': [
    ['u', sqlServer('00000027:0000ff00:0009', 2)],
    ['u', sqlServer('00000028:00000010:0001', 2)],
  ],
  'a delete and an insert at one SCN of Oracle': [
    ['d', { scn: '700', rs_id: '0x000024.00000a1e.01c0', ssn: 0 }],
    ['c', { scn: '700', rs_id: '0x000024.00000a1f.0010', ssn: 0 }],
  ],
};

for (const [name, [earlier, later]] of Object.entries(successions)) {
  test(`the later wins: ${name}`, async () => {
    const change = ([op, position], id, status) => ({
      op,
      source: { table: 'invoice', ts_ms: 5, ...position },
      [op === 'd' ? 'before' : 'after']: { id, status },
    });
    // A tie would go by the data, and so be wrong for one of the two rows.
    const events = [
      ...[change(earlier, 1, 'a'), change(later, 1, 'b')],
      ...[change(later, 2, 'a'), change(earlier, 2, 'b')],
    ];
    const index = await create();
    assert.deepEqual((await index.apply(events)).errors, []);
    assert.deepEqual(recordsOf(index), {
      1: { id: '1', status: 'b' },
      2: { id: '2', status: 'a' },
    });
  });
}

const created = (after) => ({ op: 'c', source: { table: 'invoice', lsn: 1 }, after });

/** Java's BigInteger.toByteArray, in base64. */
function unscaled(number) {
  let bits = 8;
  while (BigInt.asIntN(bits, number) !== number) bits += 8;
  const hex = BigInt.asUintN(bits, number).toString(16);
  return Buffer.from(hex.padStart(bits / 4, '0'), 'hex').toString('base64');
}

test('binary decimals become numbers, by the schema or by their own scale', async () => {
  const cases = [
    [1234n, 2, 12.34],
    [-1234n, 2, -12.34],
    [-128n, 0, -128],
    [128n, 0, 128],
    [-256n, 5, -0.00256],
    [1000n, 2, 10],
    [0n, 3, 0],
    [7n, -2, 700],
    // Its base64 is "1234".
    [-2658824n, 1, -265882.4],
  ];
  const withSchema = ([number, scale], id) => {
    const decimal = {
      type: 'bytes',
      name: 'org.apache.kafka.connect.data.Decimal',
      parameters: { scale: String(scale) },
    };
    const fields = [
      { field: 'parts', type: 'array', items: decimal },
      { field: 'total', ...decimal },
    ];
    const payload = created({ id, total: unscaled(number), parts: [unscaled(number), null] });
    return { schema: { fields: [{ field: 'after', fields }] }, payload };
  };
  const withScale = ([number, scale], id) => {
    const total = { scale, value: unscaled(number) };
    return created({ id, total, parts: [total] });
  };
  for (const write of [withSchema, withScale]) {
    const index = await create();
    assert.deepEqual((await index.apply(cases.map(write))).errors, []);
    assert.deepEqual(
      Object.values(recordsOf(index)).map(({ total, parts }) => [total, parts].flat()),
      cases.map(([, , number]) => [number, number]),
    );
  }
});

test('a decimal id keeps every digit, and a delete finds it', async () => {
  const idOf = (number) => ({ scale: 0, value: unscaled(number) });
  const long = 10n ** 30n;
  const index = await create();
  const { errors } = await index.apply([
    created({ id: idOf(long), status: 'say "\n"' }),
    created({ id: idOf(long + 1n) }),
    { op: 'd', source: { table: 'invoice', lsn: 2 }, before: { id: idOf(long + 1n) } },
    created({ id: { scale: 0, value: '?' } }),
  ]);
  assert.deepEqual(recordsOf(index), { [long]: { id: String(long), status: 'say "\n"' } });
  assert.deepEqual(
    errors.map(({ index, message }) => [index, /not base64/.test(message)]),
    [[3, true]],
  );
});

test('a stand-in for a value, a truncation and a change without its position are reported', async () => {
  const standIn = Buffer.from('__debezium_unavailable_value');
  const bad = [
    ...[`${standIn}`, [`${standIn}`], [...standIn], standIn.toString('base64')].map((tags) => [
      created({ id: 1, tags }),
      /"tags".*REPLICA IDENTITY/,
    ]),
    [{ op: 't', source: { table: 'invoice', lsn: 2 } }, /"invoice" was truncated/],
    [{ ...created({ id: 1 }), source: { table: 'invoice', lsn: null, ts_ms: 9 } }, /no log pos/],
  ];
  const message = { op: 'm', source: { table: '', lsn: 3 }, message: { prefix: 'audit' } };
  const index = await create();
  const { errors } = await index.apply([...bad.map(([event]) => event), message]);
  assert.equal(errors.length, bad.length);
  errors.forEach(({ message }, i) => assert.match(message, bad[i][1]));
  assert.deepEqual(recordsOf(index), {});
});
