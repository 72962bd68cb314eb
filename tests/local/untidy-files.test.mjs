// Files as sites export them: each is read rightly, or refused with the option that decides.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createLocalIndex } from '../../dist/local.js';
import { askHits, indexOf, recordsOf } from './support.mjs';

/** Lines are written with / between them and > for a tab. */
const sheet = (text) => text.replaceAll(' / ', '\n').replaceAll('>', '\t');

async function read(source, options, domain) {
  const index = await createLocalIndex({ domain: { id: false, ...domain } });
  const report = await index.load(typeof source === 'string' ? sheet(source) : source, options);
  const found = { ...report, ...index.discover(), records: Object.values(recordsOf(index)) };
  index.close();
  return found;
}

async function assertRecords(source, expected, options) {
  const { records, doubts } = await read(source, options);
  assert.deepEqual({ source, records, doubts }, { source, records: expected, doubts: undefined });
}

const assertRefused = (source, message, options) =>
  assert.rejects(read(source, options), { name: 'CrosstallyError', message }, source);

const patients = [
  { ID: 'P1', AGE: 61 },
  { ID: 'P2', AGE: 55 },
];

test('comments above the header are left out', async () => {
  for (const comments of [
    '#Patient>Age / #Who>Years / #STRING>NUMBER / #1>1',
    '#Patient>Age',
    '#version 2.4',
    '# Exported, with care, by us / #',
    Array(2000).fill('##contig=a,length=1').join(' / '),
  ]) {
    await assertRecords(`${comments} / ID>AGE / P1>61 / P2>55`, patients);
  }
  await assertRecords('ID,AGE / P1,61 / # the second visit / P2,55 / #end', patients);
  await assertRecords('// a, b / ID,AGE / // c, d / P1,61 / P2,55', patients, { comment: '//' });
});

test('a header or a value may start with #', async () => {
  await assertRecords('##fileformat=VCFv4.2 / #CHROM>POS / chr1>5', [{ '#CHROM': 'chr1', POS: 5 }]);
  await assertRecords('colour,n / #fff,1', [{ colour: '#fff', n: 1 }]);
});

test('a row that may be a comment is refused until comment or headerRow decides', async () => {
  const words = '#name,town / Ann,Lyon / Bo,Oslo';
  await assertRefused(words, /^Row 1: .*comment.*headerRow/);
  assert.equal((await read(words, { headerRow: 1 })).rows, 2);
  assert.equal((await read(words, { comment: '#' })).rows, 1);

  const struckOut = '#note / ID,AGE / P1,61 / #P9,70 / P2,55';
  await assertRefused(struckOut, /^Row 4: .*comment/);
  await assertRecords(struckOut, patients, { comment: '#' });
  assert.equal((await read(struckOut, { comment: false })).rows, 3);
});

test('rows of labels or units are named, and skipRows decides', async () => {
  for (const [labels, rows] of [
    ['code,years', [2]],
    [',(years)', [2]],
    ['Id,Age', [2]],
    ['Patient,Age at diagnosis / CDE:1,CDE:2', [2, 3]],
  ]) {
    const file = `ID,AGE / ${labels} / P1,61 / P2,55`;
    await assertRefused(file, new RegExp(`^Row 2: .*skipRows to \\[${rows.join(', ')}\\]`));
    await assert.rejects(indexOf(sheet(file), { id: 'ID', fields: { AGE: 'long' } }), /skipRows/);
    await assertRecords(file, patients, { skipRows: rows });
  }
  await assertRefused('first_name,town / First name,Town / Ann,Lyon', /^Row 2: .*labels/);
  assert.equal((await read('n / X / 1 / 2', { skipRows: [] })).rows, 3);
  assert.equal((await read('chr,pos / X,5 / 1,6 / 2,7')).rows, 3);
  assert.equal((await read('age / 90+ / 1 / 2')).rows, 3);
});

test('what may not be the header, or not a record, is never taken in silence', async () => {
  await assertRefused('P1,F,61 / P2,M,55', /^Row 1: .*headerRow/);
  await assertRefused('Made by,Ann, / a,b,c / d,e,f / g,h,i / j,k,l', /^Row 1: .*headerRow/);
  assert.match((await read('Access denied')).doubts[0], /may be a message/);
  const footnote = 'ID,AGE / P1,61 / P2,55 / Source: our registry,';
  assert.match((await read(footnote)).doubts[0], /^Row 4: .*footnote/);
  await assertRecords(footnote, patients, { skipRows: [4] });
  assert.equal((await read('brand,n / Shell,1 / BP,2 / Total,3', { skipRows: [] })).rows, 3);
});

test('placeholders among numbers are no value, whether the type is declared or not', async () => {
  for (const mark of ["'--", '--', '[Not Available]', '[Not Applicable]', '#DIV/0!', '.', 'NA']) {
    for (const fields of [{}, { age: 'number' }]) {
      const { records } = await read(`age / 40 / ${mark} / 60`, {}, { fields });
      assert.deepEqual(records, [{ age: 40 }, {}, { age: 60 }], mark);
    }
  }
  await assertRecords('country / NA / FR', [{ country: 'NA' }, { country: 'FR' }]);
});

test('missing names codes for all fields, or for some', async () => {
  const file = 'age,score,sex / -99.0,-99,? / Desconhecido,2,F / 40,3,M';
  await assertRecords(file, [{}, { score: 2, sex: 'F' }, { age: 40, score: 3, sex: 'M' }], {
    missing: [-99, 'desconhecido', '?'],
  });
  const { records } = await read(file, { missing: { Age: [-99, 'Desconhecido'] } });
  assert.deepEqual(records[0], { score: -99, sex: '?' });
  await assertRecords([{ a: 'n/k' }, { a: 1 }], [{}, { a: 1 }], { missing: ['n/k'] });
  await assertRefused(file, /missing names "agee".*"age"/, { missing: { agee: [1] } });
  const index = await indexOf('id,n\n99,99', {}, { missing: [99] });
  assert.deepEqual(recordsOf(index), { 99: { id: '99' } });
});

test('a column without values has no type, and takes one from a later file', async () => {
  const index = await indexOf(sheet("a,b,c,d / ,'--,None,1 / ,[Not Available],None,2"));
  assert.deepEqual(index.discover().empty, ['a', 'b']);
  await index.load('a,b\n1.5,2024-01-31');
  assert.deepEqual(index.discover(), {
    fields: { a: 'number', b: 'date', c: 'keyword', d: 'long' },
  });
});

test('inferring a type never merges distinct values', async () => {
  for (const codes of [
    ['250.10', '250.1', '401.9'],
    ['250', '250.0', '250.00'],
    ['1,5', '1,50', '2'],
  ]) {
    const file = `code / ${codes.map((code) => `"${code}"`).join(' / ')}`;
    const { records, nearMisses } = await read(file);
    assert.deepEqual(
      records,
      codes.map((code) => ({ code })),
    );
    assert.match(nearMisses.code.cause, /^Row 3: .* same number as .*domain\.fields/);
    assert.equal((await read(file, {}, { fields: { code: 'number' } })).fields.code, 'number');
  }
  await assertRecords('price / 2.50 / 3.10', [{ price: 2.5 }, { price: 3.1 }]);
  await assertRecords('[{"n":1.0},{"n":1}]', [{ n: 1 }, { n: 1 }]);
});

test('tables in JSON are read by their column names, or refused', async () => {
  const rows = [
    ['P1', 61],
    ['P2', 55],
  ];
  for (const table of [
    { fields: [{ id: 'ID' }, { id: 'AGE' }], records: rows },
    { columns: ['ID', 'AGE'], index: [0, 1], data: rows },
    { result: { schema: [{ name: 'ID' }, { name: 'AGE' }], datarows: rows } },
    { schema: { fields: [{ name: 'ID' }] }, data: patients, errors: [{ text: 'none' }] },
  ]) {
    await assertRecords(JSON.stringify(table), patients);
  }
  for (const [table, message] of [
    [{ rows }, /"columns"/],
    [{ columns: ['ID'], rows }, /^Record 1: .*one value for each name/],
    [{ ID: ['P1', 'P2'], AGE: [61, 55] }, /option records/],
    [{ P1: { AGE: 61 }, P2: { AGE: 55 } }, /option records/],
    [{ fields: [{ id: 'ID' }], records: [] }, /option records/],
    [[['ID', 'AGE'], ...rows], /must be a JSON object/],
  ]) {
    await assertRefused(JSON.stringify(table), message);
  }
});

test('records names the list that an object wraps', async () => {
  const twoLists = JSON.stringify({ notes: [{ a: 1 }], page: { items: patients } });
  await assertRefused(twoLists, /"notes" and "page.items".*option records/);
  await assertRecords(twoLists, patients, { records: 'page.items' });
  await assertRecords(`${twoLists}\n${twoLists}`, [...patients, ...patients], {
    records: 'page.items',
  });
  await assertRefused(twoLists, /no such list/, { records: 'items' });
  const { doubts } = await read(JSON.stringify({ id: 'export-1', items: patients }));
  assert.match(doubts[0], /one record.*"items"/);
});

test('a quote never swallows rows in silence', async () => {
  const songs = 'title>year / "Open road>1975 / Plain>2000 / Mix 12">2001 / Last>2002';
  for (const delimiter of ['>', '|', ',', ';']) {
    const file = songs.replaceAll('>', delimiter);
    await assertRefused(file, /^Row 2: .*option quote/);
    const { records } = await read(file, { quote: false });
    assert.deepEqual(
      records.map(({ title }) => title),
      ['"Open road', 'Plain', 'Mix 12"', 'Last'],
    );
    assert.equal((await read(file, { quote: '"' })).rows, 2);
  }
  await assertRefused('title>year / "Open" road>1975', /^Row 2: .*option quote/);
  await assertRecords('a,b / "x,y",1 / ', [{ a: 'x,y', b: 1 }], { quote: null });
  await assertRecords("a,b / 'x,y',1", [{ a: 'x,y', b: 1 }], { quote: "'" });
});

test('repeated and absent column names lose no value', async () => {
  await assertRecords('a,b,a, / 1,2,3, / 4,5,6,see note', [
    { a: 1, b: 2, 'a (2)': 3 },
    { a: 4, b: 5, 'a (2)': 6, 'column 4': 'see note' },
  ]);
  assert.deepEqual(Object.keys((await read(',a, / ,x,')).fields), ['a']);
  await assertRefused('a,b, / 1,x, / 2,y,z,', /^Row 3: It has 3 cells/);
});

test('split makes lists of cells and of JSON strings', async () => {
  const options = { split: { drugs: '|', Doses: ';' }, missing: ['none'] };
  const lists = [{ drugs: ['x', 'y'], doses: [1, 2.5] }, { drugs: ['x'] }, { doses: [3] }];
  await assertRecords('drugs,doses / x | y,1;2.5 / x|, / none,3', lists, options);
  await assertRecords(
    [{ a: 'x|y' }, { a: ['x|y', 'z'] }],
    [{ a: ['x', 'y'] }, { a: ['x', 'y', 'z'] }],
    {
      split: { a: '|' },
    },
  );
  await assertRefused('drug / x', /split names "drugs"/, { split: { drugs: '|' } });
});

test('rows that replace earlier ones are reported', async () => {
  const index = await indexOf('id,n\n1,1\n2,2\n3,3');
  const { rows, replaced, warnings } = await index.load('id,n\n1,4\n2,5');
  assert.deepEqual([rows, replaced], [2, 2]);
  assert.match(warnings[0], /^2 of the rows replaced/);
  assert.deepEqual(await index.load('id,n\n4,4'), { rows: 1, warnings: [] });
});

test('an accent is one value however it is composed, in every source', async () => {
  const records = ['NFC', 'NFD'].map((form) => ({ ['côté'.normalize(form)]: 'é'.normalize(form) }));
  const escaped = JSON.stringify(records).replaceAll('\u0301', '\\u0301');
  for (const source of [records, JSON.stringify(records), escaped]) {
    await assertRecords(source, [records[0], records[0]]);
  }
  const index = await createLocalIndex();
  await index.apply([{ entity: 'local', id: 'a', version: 1, op: 'upsert', data: records[1] }]);
  assert.deepEqual(recordsOf(index), { a: { id: 'a', ...records[0] } });
});

test('the values of a list of objects keep their positions', async () => {
  const record = { visits: [{ ward: 'A' }, { kg: 70, ward: null }, { ward: 'C', kg: 71 }, {}] };
  for (const source of [[record], JSON.stringify([record])]) {
    await assertRecords(source, [
      { 'visits.ward': ['A', null, 'C', null], 'visits.kg': [null, 70, 71, null] },
    ]);
  }
});

test('an option that cannot act is refused', async () => {
  await assertRefused('a / x', /load.sheet is for xlsx files, but this is csv/, { sheet: 1 });
  await assertRefused('[]', /load.headerRow is for .* this is json/, { headerRow: 1 });
  await assertRefused('a / x', /delimiter cannot separate cells/, { delimiter: '\\t' });
  await assertRefused('data/patients.csv', /pathToFileURL/);
});

test('words break at apostrophes, underscores and dots', async () => {
  const notes = [
    "Crohn's disease",
    'l’hôpital',
    'tumour_reads_2020.vcf',
    'B-737',
    'B-747',
    'pH 7.35',
  ];
  const index = await indexOf(notes.map((note) => ({ note })));
  for (const [text, found] of [
    ['crohn disease', 0],
    ['crohn’s', 0],
    ['hopital', 1],
    ["l'hôpital", 1],
    ['reads', 2],
    ['tumour_reads', 2],
    ['vcf', 2],
    ['737', 3],
    ['B-737', 3],
    ['7.35', 5],
  ]) {
    const { hits } = askHits(index, { text: [{ match: 'word', text }], fields: ['note'] });
    assert.deepEqual(
      hits.map(({ fields }) => fields.note),
      [notes[found]],
      text,
    );
  }
});
