// The first inputs of the local index's fuzz targets.

const domain = {
  index: 'invoice',
  id: 'id',
  fields: { total: 'number', count: 'long', issued: 'date', note: 'text', paid: 'boolean' },
  references: { company: { key: 'companyId', fields: { name: 'keyword' }, entity: 'firm' } },
  eventDateUnits: { issued: 'days' },
};
const row = { id: 'a', total: 1.5, issued: '2024-02-29', note: 'Late é', companyId: ['c', 7] };
const nested = { id: 2, paid: true, lines: [{ code: 'x', sizes: [1, 2] }, { code: null }] };

const upsert = { entity: 'invoice', id: 'a', version: 2, op: 'upsert', data: row };
const firm = {
  entity: 'firm',
  id: 'c',
  version: '18446744073709551615',
  op: 'upsert',
  data: { name: 'Acme' },
};
const change = (op, source) => ({
  op,
  source: { table: 'invoice', ts_ms: 5, ...source },
  before: { id: 'a' },
  after: { ...row, issued: 19_000 },
});
const schema = {
  fields: [{ field: 'after', fields: [{ field: 'issued', name: 'a.MicroTimestamp' }] }],
};

const typed = (types) =>
  Object.fromEntries(Object.entries(types).map(([name, type]) => [name, { type }]));
const mapping = (more) => ({ invoice: { mappings: { properties: { crosstally: {}, ...more } } } });
const declared = {
  ...typed({ ...domain.fields, total: 'double', id: 'keyword', companyId: 'keyword' }),
  company: { properties: typed({ name: 'keyword' }) },
};
const ledger = (...rows) => ({ docs: rows.map((data) => ({ _source: { stamp: '1', data } })) });
const company = { 'company.name': 'Acme' };
const done = { errors: false, _shards: { failures: [] } };
const updated = (version_conflicts) => ({ failures: [], timed_out: false, version_conflicts });
const refusal = { error: { reason: 'no', caused_by: { reason: 'full' } } };

// The answers to each stretch of the writer's requests. It reads the mapping after each change.
const absent = { docs: [{}] };
const opening = [done, mapping(), done, done, mapping(declared), absent];
const entering = [absent, done];
const overtaken = { errors: true, items: [{ create: { status: 409, ...refusal } }] };
const stamp = (version) => ({ stamp: `1 ${version} 0 0 7`, origin: { log: 'versions' } });
const held = (source) => ({ docs: [{ _seq_no: 1, _primary_term: 1, _source: source }] });
const listed = { entity: 'invoice', path: '', id: 'a', needsLaterChange: false, cause: 'No.' };
const refusedList = held({ format: 2, changes: [{ ...listed, ...stamp(1) }] });
const state = (refused) => mapping({ ...declared, crosstally_state: { meta: { refused } } });
const emptyList = held({ format: 2, changes: [] });
const repairing = [refusedList, held(stamp(2)), done, emptyList, state('true'), done, emptyList];
const binlog = { db: 'shop', server_id: 1, gtid: 'a:7', file: 'bin.000003', pos: 4, row: 0 };
const copying = (data) => [ledger(data), ledger({}, company), done, ledger(data, {}, company)];
const referring = (...outcomes) => [
  ledger(company),
  ...outcomes.flatMap((outcome) => [done, outcome]),
];
const withCode = mapping({ ...declared, code: { type: 'keyword' } });
const coded = { ...row, code: 'x' };

export const localSeeds = {
  file: [
    [domain, { format: 'json' }, [row, nested]],
    [{}, { format: 'json' }, row, nested],
    [domain, { format: 'json' }, { count: 2, rows: [row, nested] }],
    [domain, { format: 'json', entity: 'firm' }, [{ id: 'c', name: 'Acme' }]],
    [
      domain,
      { format: 'csv' },
      'Invoices',
      'ID|Total|count|Issued|paid|note',
      'a|($1,234.50)|1 000|3 March 2024|yes|late',
      'b|NA|7|20240131|f|',
      'Total|5|8|||',
    ],
    [
      { id: false },
      { format: 'csv', delimiter: ';', headerRow: 1, decimal: ',', dateOrder: 'day-first' },
      'size|day|time|code',
      '1.234,5 €|01/02/2024|2024-01-31T10:00:00.5+01:00|007',
      '-2e3|13.02.2024 10:30 pm|Jan 5, 2024|12345678901234567890',
    ],
    [
      {},
      { format: 'csv', missing: { age: [-99] }, split: { drugs: ';' } },
      '#Patient|Age|Drugs|Drugs|',
      '#STRING|NUMBER|STRING|STRING|',
      'id|age|drugs|drugs|',
      "a|-99.0|x;y|'--|",
      'b|250.10|[Not Available]|NA|note',
      '# the end',
    ],
    [{}, { format: 'csv' }, 'id|age|kg', '|years|kg', 'a|31|70', 'b|90+|82', 'Source: us||'],
    [{}, { format: 'csv', comment: '%', skipRows: [3] }, '% a', '#n|m', 'x|y', '1.5|2', '1.50|3'],
    [{}, { format: 'json' }, { fields: [{ id: 'n' }, 'o'], records: [[1, [{ a: 1 }, { b: 2 }]]] }],
    [{}, { format: 'json', records: 'a.b', split: { note: ' ' } }, { a: { b: [row, nested] } }],
  ],
  events: [
    [domain, upsert, firm, { ...upsert, id: 2, data: nested }, { ...firm, op: 'delete' }],
    [
      domain,
      { schema, payload: change('r', { lsn: 7 }) },
      change('d', { lsn: 8 }),
      { payload: null },
    ],
    [domain, change('c', { file: 'bin.000003', pos: 4, row: 0 }), change('u', {})],
    [
      domain,
      change('r', { ...binlog, gtid: null, snapshot: 'incremental' }),
      change('u', binlog),
      change('d', { ...binlog, row: 1 }),
      change('u', { ...binlog, server_id: 2, gtid: '0-2-8', file: 'bin.000001', ts_ms: 9 }),
      change('u', { ...binlog, db: 'other' }),
    ],
    [
      { ...domain, eventDateUnits: {} },
      change('u', { lsn: 9, sequence: '[null,"9"]' }),
      change('r', { lsn: 10, ts_ms: 6 }),
      change('d', { scn: '9', commit_scn: '11' }),
      { ...change('u', { lsn: 11 }), after: { id: 'a', issued: 253402214400000 } },
      { ...change('u', { lsn: 12 }), after: { id: 'a', note: ['__debezium_unavailable_value'] } },
      change('t', { lsn: 13 }),
      { source: { table: 'invoice' }, ddl: 'DROP TABLE invoice' },
      { status: 'BEGIN' },
    ],
    [
      domain,
      change('u', { commit_lsn: '00000027:00000758:0005', change_lsn: '00000027:00000758:0003' }),
    ],
  ],
  writer: [
    [upsert, ...entering, ...copying(row), done, ...repairing, state('false')],
    [{ ...upsert, data: coded }, done, withCode, ...entering, ...copying(coded), done, absent],
    [{ ...upsert, op: 'delete' }, ...entering, ledger(null), done, ledger(null), done, absent],
    [firm, ...entering, ...referring(updated(1), updated(0)), ledger(company), done, absent],
    [upsert, absent, overtaken, held(stamp(3)), ...copying(row), done, absent],
    [change('u', binlog), held(stamp(3)), ...copying(row), done, absent, held(stamp(3)), done],
    [{ ...upsert, data: 1 }, absent, absent, done, refusedList, absent, state('false'), done],
    [upsert, absent, { errors: true, items: [{ create: refusal }] }],
  ].map(([event, ...answers]) => [domain, event, ...opening, ...answers]),
};
