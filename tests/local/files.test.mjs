import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createLocalIndex } from '../../dist/local.js';
import { ask, indexOf, recordsOf } from './support.mjs';

const domain = {
  id: 'id',
  fields: { name: 'keyword', zip: 'keyword', unitPrice: 'number', issued: 'date', paid: 'boolean' },
};
const rows = [
  {
    id: '007',
    name: 'Café; "Blå"',
    zip: '00501',
    unitPrice: 1234.5,
    issued: '2024-01-31',
    paid: true,
  },
  {
    id: '8',
    name: 'Smith,\nJones',
    zip: '10001',
    unitPrice: -0.25,
    issued: '2024-02-01',
    paid: false,
  },
  { id: '9', zip: '10001', issued: '2023-12-05' },
];
const expected = Object.fromEntries(
  rows.map((row) => [row.id, { ...row, issued: `${row.issued}T00:00:00.000Z` }]),
);
const csv = `id,name,zip,unitPrice,issued,paid
007,"Café; ""Blå""",00501,1234.5,2024-01-31,true
8,"Smith,\nJones",10001,-0.25,2024-02-01,false
9,,10001,,2023-12-05,
`;
const german = `id;name;zip;unitPrice;issued;paid
007;"Café; ""Blå""";00501;1.234,50 €;31.01.2024;TRUE
8;"Smith,\nJones";10001;-0,25 €;01.02.2024;FALSE
9;;10001;n/a;05.12.2023;`;
const dated = (...dates) => csv.replace(/\d{4}-\d\d-\d\d/g, () => dates.shift());

const sameFiles = {
  'a list of objects': rows,
  JSON: JSON.stringify(rows, null, 2),
  'JSON in a wrapper': JSON.stringify({ count: 3, data: rows }),
  'JSON Lines with a BOM': `\ufeff${rows.map((row) => JSON.stringify(row)).join('\r\n\r\n')}`,
  CSV: csv,
  'a Blob with a BOM and CRLF': new Blob(['\ufeff', csv.replaceAll('\n', '\r\n')]),
  'old Mac line ends': csv.replaceAll('\n', '\r'),
  TSV: csv.replace(/,(?!\n[J])/g, '\t'),
  'semicolons and decimal commas': german,
  "Excel's sep line": `sep=;\n${german}`,
  'empty rows': `\n${csv.replace('\n9', '\n\n,,,,,\n9')}\n\n`,
  'a title': `Invoices, all of them\nExported 2024-03-01,,,,,\n\n${csv}`,
  'a total': `${csv}Total,,,1234.25,,\n`,
  'a repeated header': csv.replace('\n9', `\n${csv.split('\n')[0]}\n9`),
  'decomposed accents': csv.normalize('NFD'),
  'accounting numbers': csv.replace('1234.5', '"$1,234.50"').replace('-0.25', '($0.25)'),
  'month first': dated('1/31/2024', '2/1/2024', '12/5/2023'),
  'day first': dated('31/01/2024', '01/02/2024', '05/12/2023 0:00'),
  'month names': dated('"Jan 31, 2024"', '1 February 2024', '05-Dec-2023 12:00 AM'),
};

for (const [form, source] of Object.entries(sameFiles)) {
  test(`${form} gives the same records, with types declared or inferred`, async () => {
    assert.deepEqual(recordsOf(await indexOf(source, domain)), expected);
    assert.deepEqual(recordsOf(await indexOf(source)), expected);
  });
}

test('headers are matched to the domain whatever their case and spacing', async () => {
  const file = csv.replace(/.*/, 'ID, Name ,ZIP,Unit Price,ISSUED,Paid');
  assert.deepEqual(recordsOf(await indexOf(file, domain)), expected);
});

test('identifiers stay keywords', async () => {
  const index = await indexOf(
    'agent,card,phone,well,host,whole,real\n' +
      '007,4111111111111111111,+4930123456,12E3,10.100.200.250,1,1\n' +
      '12,5,+4930123457,1E1,10.100.200.251,-2,1.5e-3\n',
  );
  const keywords = ['agent', 'card', 'phone', 'well', 'host'].map((name) => [name, 'keyword']);
  assert.deepEqual(index.discover().fields, {
    ...Object.fromEntries(keywords),
    whole: 'long',
    real: 'number',
  });
});

test('nested objects and lists become dotted, many-valued fields', async () => {
  const record = { id: 1, a: { b: [{ c: 1 }, { c: [2, null, 2] }] }, 'a.d': ['x'], e: [], f: null };
  for (const source of [[record], JSON.stringify(record)]) {
    assert.deepEqual(recordsOf(await indexOf(source)), {
      1: { id: '1', 'a.b.c': [1, 2, 2], 'a.d': ['x'] },
    });
  }
});

test('objects may hold what JSON cannot', async () => {
  const record = { id: 2n ** 60n, at: new Date(0), count: 3n, nan: NaN, absent: undefined };
  assert.deepEqual(Object.values(recordsOf(await indexOf([record]))), [
    { id: '1152921504606846976', at: '1970-01-01T00:00:00.000Z', count: 3 },
  ]);
});

test('what was left out or retyped is reported', async () => {
  const index = await createLocalIndex({ domain: { fields: { absent: 'keyword' } } });
  assert.deepEqual(await index.load('Weights\nname,kg\na,1\nb,2\nc,heavy\nd,3\nTotal,6\n'), {
    rows: 4,
    warnings: [
      'Row 1: It was taken for a title and left out.',
      'Row 7: It was taken for a total and left out.',
      'Row 5: "heavy" in "kg" is not a number, so the field is a keyword.',
      'No record has "absent".',
    ],
  });
});

test('a row called Total is data when others follow', async () => {
  assert.equal(
    ask(await indexOf('brand,n\nShell,1\nTotal,2\nBP,3'), { measure: 'count' }).count,
    3,
  );
});

test('options and other columns settle what one column cannot', async () => {
  const first = async (...given) => recordsOf(await indexOf(...given))['#1'];
  const file = 'n;d\n1,234;01/02/2024\n';
  const european = { n: 1.234, d: '2024-02-01T00:00:00.000Z' };
  assert.deepEqual(await first(file, {}, { decimal: ',', dateOrder: 'day-first' }), european);
  assert.deepEqual(await first(file, {}, { decimal: '.', dateOrder: 'month-first' }), {
    n: 1234,
    d: '2024-01-02T00:00:00.000Z',
  });
  const { n, d } = await first('n;d;m;e\n1,234;01/02/2024;0,5;13/02/2024\n');
  assert.deepEqual({ n, d }, european);
  const latin = new Blob([Buffer.from('name\nCafé\n', 'latin1')]);
  assert.deepEqual(await first(latin, {}, { encoding: 'windows-1252' }), { name: 'Café' });
});

const wide = Object.fromEntries(Array.from({ length: 1001 }, (_, i) => [`f${i}`, i]));
const circular = { id: 2 };
circular.self = circular;
const faultyFiles = [
  [
    'id,issued\n1,01/02/2024\n',
    /^Row 2: "01\/02\/2024" in "issued" could have the day or the month/,
  ],
  ['id;unitPrice\n1;5\n2;1.234\n', /^Row 3: "1.234" in "unitPrice" could hold a decimal mark/],
  ['id,unitPrice\n1,5\n\n2,lots\n', /^Row 4: "lots" in "unitPrice" is not a number/],
  ['id,unitPrice\n1,$5\n2,€5\n', /^Row 3: "€5"/],
  ['id,unitPrice\n1,9007199254740993\n', /^Row 2: .* more digits than a number keeps/],
  ['id,issued\n1,45322\n', /^Row 2: "45322" in "issued" is not a date/],
  ['id,issued\n1,2023-02-29\n', /^Row 2: .* is not a date/],
  ['id,paid\n1,maybe\n', /^Row 2: "maybe" in "paid" is not true or false/],
  ['id,name\n1,a\n2,b\n1,c\n', /^Row 4: The "id" "1" was already used at row 2/],
  ['id,name\n1,a\n,b\n', /^Row 3: The record needs one value in "id"/],
  ['id,name\n1,a\n2,b,c\n', /^Row 3: It has 3 cells, but the header in row 1 has 2/],
  ['id,name\n1,a\n2,"b\n3,c\n', /^Row 3: A quoted cell is not closed/],
  [`id,name\n1,${'x'.repeat(16 << 20)}\n`, /^Row 2: It passes the limit of 16 MiB/],
  ['1,2.5\n2,3.5\n', /^Row 1: This looks like data/],
  ['{"id":1}\n{"id":2,}\n', /^Line 2: The record is not valid JSON/],
  ['// export\n{"id":1}\n', /^Line 1: A record must be a JSON object/],
  ['[{"id":1},\n{"id":2}', /^Line 2: The file is cut off/],
  ['[{"id":1},\n{"id":"2', /^Line 2: The record that starts here never ends/],
  ['{"a":[{"id":1}],"b":[{"id":2}]}', /Both "a" and "b" could hold the records/],
  [`{"id":1,"a":${'['.repeat(300)}${']'.repeat(300)}}`, /limit of 200 levels/],
  [`{"id":1,"a":"${'x'.repeat(17 << 20)}"}`, /limit of 16 MiB/],
  ['<!DOCTYPE html>\n<title>Not found</title>', /HTML/],
  ['', /empty/],
  [new Blob([Buffer.from('id,name\n1,Café\n', 'latin1')]), /not utf-8 text/],
  [[{ id: 1 }, 'two'], /^Row 2: A record must be an object/],
  [[{ id: 1 }, circular], /^Row 2: The record holds itself/],
  [[{ id: '\ud83e' }], /broken Unicode/],
  [[wide], /limit of 1000 fields/],
  [{ id: 1 }, /takes a list of records/],
];

test('a faulty file is refused by row and cause, and changes nothing', async () => {
  const index = await indexOf(rows, domain);
  const fields = index.discover();
  index.subscribe(() => assert.fail('Nothing changed.'));
  for (const [source, message] of faultyFiles) {
    await assert.rejects(index.load(source), { name: 'CrosstallyError', message });
    assert.deepEqual([recordsOf(index), index.discover()], [expected, fields]);
  }
  await assert.rejects(index.load(csv, { delimeter: ',' }), /Did you mean "delimiter"/);
});

test('a later load adds rows, and replaces those with the same id', async () => {
  const index = await indexOf([
    { id: 'a', x: 1, y: 1 },
    { id: 'b', x: 2 },
  ]);
  await Promise.all([index.load('id,x\na,3'), index.load('ID,X\nc,4')]);
  assert.deepEqual(recordsOf(index), {
    a: { id: 'a', x: 3 },
    b: { id: 'b', x: 2 },
    c: { id: 'c', x: 4 },
  });
});

test('large sources report progress, survive being cut into pieces, and can be aborted', async () => {
  const many = Array.from({ length: 12_000 }, (_, i) => ({
    id: `r${i}`,
    text: `${'🧬"\\}\n'.repeat(i % 17)}é`,
  }));
  const quoted = many.map(({ id, text }) => `${id},"${text.replaceAll('"', '""')}"`);
  const sheet = ['id,text', ...quoted].join('\n').replaceAll('\n', '\r\n');
  const json = JSON.stringify(many);
  for (const source of [many, sheet, json, new Blob([sheet]), new Blob([json])]) {
    const seen = [];
    const index = await indexOf(source, {}, { onProgress: (progress) => seen.push(progress) });
    assert.deepEqual(recordsOf(index), Object.fromEntries(many.map((row) => [row.id, row])));
    assert.ok(seen.length > 2 && seen.every(({ loaded }, i) => !i || loaded > seen[i - 1].loaded));
    assert.equal(seen.at(-1).loaded, seen.at(-1).total);
  }

  const index = await createLocalIndex();
  const stop = new AbortController();
  const loading = index.load(json, { signal: stop.signal, onProgress: () => stop.abort() });
  await assert.rejects(loading, { name: 'AbortError' });
  assert.deepEqual(recordsOf(index), {});
});

test('mistakes in a domain are named', async () => {
  const mistakes = [
    [{ feilds: {} }, /Did you mean "fields"/],
    [{ fields: { a: 'money' } }, /domain.fields.a has the unknown type "money"/],
    [{ references: { company: { fields: ['name'] } } }, /domain.references.company.key is missing/],
    [{ references: { company: { key: 'company.name', fields: ['name'] } } }, /is itself copied/],
  ];
  for (const [faulty, message] of mistakes) {
    await assert.rejects(createLocalIndex({ domain: faulty }), { code: 'invalid_config', message });
  }
});

test('a wrapper is never counted as one record', async () => {
  const rowsIn = async (json, options) =>
    Object.keys(recordsOf(await indexOf(JSON.stringify(json), {}, options))).length;
  const items = [{ a: 1 }, { a: 2 }];
  assert.equal(await rowsIn({ status: 'ok', result: { items } }), 2);
  assert.equal(await rowsIn({ meta: { fields: [{ name: 'a' }] }, items }), 2);
  assert.equal(await rowsIn({ items: [] }), 0);
  await assert.rejects(rowsIn({ count: 0, items: [] }), /one record, or "items" an empty list/);
  assert.equal(await rowsIn({ id: 1, items: [] }), 1);
  assert.equal(await rowsIn({ name: 'x', items }, { format: 'jsonl' }), 1);
});
