// Debezium's events where a position, a name or a unit misleads. The shapes follow the connectors'
// source; no connector runs here. Each case gives the events, the statuses that the records must
// then have, and the message of each refusal. `anyOrder` cases hold when reversed too.
export const domain = {
  index: 'invoice',
  id: 'id',
  fields: { status: 'keyword', issued: 'date' },
};

export const change = (op, source, after, before) => ({
  op,
  source: { name: 'shop', db: 'shop', table: 'invoice', ts_ms: 5_000, ...source },
  before: op === 'd' ? { id: 1, status: after } : before ? { id: 1, status: before } : null,
  after:
    op === 'd' ? null : { id: 1, ...(after?.constructor === Object ? after : { status: after }) },
});

export const postgresql = (lastCommit, lsn, more) => ({
  schema: 'public',
  sequence: JSON.stringify([lastCommit && String(lastCommit), String(lsn)]),
  lsn,
  ...more,
});
const oracle = (scn, commit_scn) => ({ schema: 'APP', scn, commit_scn, ssn: 0 });
const mysql = (file, pos, more) => ({
  server_id: 1,
  file: `bin.00000${file}`,
  pos,
  row: 0,
  ...more,
});
const promoted = { server_id: 2, ts_ms: 9_000 };

const text = '__debezium_unavailable_value';
const bytes = Buffer.from(text);
export const placeholders = {
  text,
  'text[]': [text],
  'integer[]': [...bytes],
  bytea: bytes.toString('base64'),
  'bytea in hex': bytes.toString('hex'),
  'bytea[]': [bytes.toString('base64')],
  'uuid[]': ['b68a35a7-17ad-35b3-af2a-ae46edb4545a'],
  'hstore as JSON': JSON.stringify({ [text]: text }),
  'hstore as a map': { [text]: text },
};

export const cases = {
  'tables of one name in two schemas': {
    events: [
      change('c', postgresql(1, 2), 'a'),
      change('c', postgresql(3, 4, { schema: 'audit' }), 'a'),
      change('d', postgresql(5, 6, { db: 'other' })),
    ],
    statuses: ['a'],
    refusals: [/another schema.*"public.invoice"/, /another schema/],
  },
  "PostgreSQL's first transaction, open during the snapshot": {
    events: [change('r', postgresql(null, 1000), 'a'), change('d', postgresql(null, 900))],
    statuses: [],
    anyOrder: true,
  },
  'the same, committed before the snapshot reached the table': {
    events: [
      change('r', postgresql(null, 1000, { ts_ms: 8_000 }), 'a'),
      change('d', postgresql(null, 900)),
    ],
    statuses: [],
  },
  'that transaction, then a snapshot that may be earlier or later': {
    events: [
      change('u', postgresql(null, 900), 'b'),
      change('r', postgresql(null, 1000, { ts_ms: 8_000 }), 'a'),
    ],
    statuses: ['b'],
    refusals: [/before or after/],
  },
  'a change, then a second snapshot': {
    events: [
      change('u', postgresql(800, 900), 'a'),
      change('r', postgresql(null, 1000, { ts_ms: 8_000 }), 'b'),
    ],
    statuses: ['b'],
    anyOrder: true,
  },
  'a transaction of Oracle that commits after the snapshot': {
    events: [change('r', oracle('1000', null), 'a'), change('d', oracle('900', '1010'))],
    statuses: [],
    anyOrder: true,
  },
  'one that commits before it': {
    events: [change('d', oracle('900', '990')), change('r', oracle('1000', null), 'a')],
    statuses: ['a'],
    anyOrder: true,
  },
  'a failover of MySQL to a lower position': {
    events: [change('u', mysql(9, 500), 'a'), change('u', mysql(2, 4, promoted), 'b')],
    statuses: ['a'],
    refusals: [/failover/],
  },
  'a failover to a higher position': {
    events: [change('u', mysql(2, 4), 'a'), change('u', mysql(9, 500, promoted), 'b')],
    statuses: ['b'],
    anyOrder: true,
  },
  'a switch of replica, which keeps the server id': {
    events: [change('u', mysql(9, 500), 'a'), change('u', mysql(2, 4, { ts_ms: 9_000 }), 'b')],
    statuses: ['a'],
    refusals: [/failover/],
  },
  'the same with GTIDs': {
    events: [
      change('u', mysql(9, 500, { gtid: 'a-b:9' }), 'a'),
      change('u', mysql(2, 4, { gtid: 'a-b:10' }), 'b'),
    ],
    statuses: ['b'],
    anyOrder: true,
  },
  "a failover with MariaDB's GTIDs": {
    events: [
      change('u', mysql(9, 500, { gtid: '0-1-9' }), 'a'),
      change('u', mysql(2, 4, { ...promoted, gtid: '0-2-10' }), 'b'),
    ],
    statuses: ['b'],
    anyOrder: true,
  },
  'a snapshot, then a change after a failover': {
    events: [
      change('r', mysql(9, 500, { server_id: 0 }), 'a'),
      change('u', mysql(2, 4, promoted), 'b'),
    ],
    statuses: ['b'],
    anyOrder: true,
  },
  'a change, then a snapshot after a failover': {
    events: [
      change('u', mysql(9, 500), 'a'),
      change('r', mysql(2, 4, { server_id: 0, ts_ms: 9_000 }), 'b'),
    ],
    statuses: ['a'],
    refusals: [/failover/],
  },
  'a snapshot that lasts into the next binlog file': {
    events: [
      change('r', mysql(2, 4, { server_id: 0, ts_ms: 9_000 }), 'a'),
      change('u', mysql(3, 4), 'b'),
    ],
    statuses: ['b'],
  },
  'two changes in a compressed transaction': {
    events: [change('u', mysql(1, 4), 'b', 'a'), change('u', mysql(1, 4), 'c', 'b')],
    statuses: ['b'],
    refusals: [/binlog_transaction_compression/],
  },
  'the same, where the later has the lower row number': {
    events: [change('u', mysql(1, 4, { row: 3 }), 'b', 'a'), change('u', mysql(1, 4), 'c', 'b')],
    statuses: ['b'],
    refusals: [/binlog_transaction_compression/],
  },
  'the same, where the later is faulty': {
    events: [change('u', mysql(1, 4), 'b', 'a'), change('u', mysql(1, 4), text, 'b')],
    statuses: ['b'],
    refusals: [/lacks the value/],
  },
  'one statement that changes a row twice': {
    events: [change('u', mysql(1, 4), 'b', 'a'), change('u', mysql(1, 4, { row: 1 }), 'c', 'b')],
    statuses: ['c'],
    anyOrder: true,
  },
  'an update and a delete in one millisecond, without a log': {
    events: [change('u', {}, 'a'), change('d', {})],
    statuses: ['a'],
    refusals: [/same position or time/],
  },
  'versions from two kinds of source': {
    events: [
      change('c', postgresql(800, 900), 'a'),
      { entity: 'invoice', id: 1, version: 2, op: 'delete' },
    ],
    statuses: ['a'],
    refusals: [/one source/],
  },
  'a truncation': {
    events: [change('c', postgresql(1, 2), 'a'), { ...change('t', postgresql(3, 4)), after: null }],
    statuses: ['a'],
    refusals: [/truncated.*anew/],
  },
  'every placeholder for a value that the log left out': {
    events: [
      change('c', postgresql(1, 2), 'a'),
      ...Object.values(placeholders).map((extra, i) =>
        change('u', postgresql(3, 4 + i), { status: 'b', extra }),
      ),
    ],
    statuses: ['a'],
    refusals: Object.keys(placeholders).map(() => /"extra".*REPLICA IDENTITY/),
  },
  'dates whose unit their size does not tell': {
    // 9999-12-31 in milliseconds and in microseconds, 0001-01-01, and seconds.
    events: [253402214400000, 253402214400000000, -62135596800000, 1706659200].map((issued, i) =>
      change('c', postgresql(1, 2 + i), { issued }),
    ),
    statuses: [],
    refusals: Array(4).fill(/"issued" could be in more than one unit.*eventDateUnits/),
  },
  'messages that change no row': {
    events: [
      change('c', postgresql(1, 2), 'a'),
      { ts_ms: 1 },
      { payload: { status: 'BEGIN', id: '571:53195829', ts_ms: 1, event_count: null } },
      { source: { table: 'invoice', snapshot: 'true' }, ddl: 'DROP TABLE IF EXISTS invoice' },
      { source: { table: 'invoice' }, ddl: 'ALTER TABLE invoice ADD note text' },
    ],
    statuses: ['a'],
    anyOrder: true,
  },
};
