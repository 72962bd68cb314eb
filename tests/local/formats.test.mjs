// gzip, byte order marks, workbooks and Parquet. Other libraries than ours write the files.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate';
import { parquetWriteBuffer } from 'hyparquet-writer';
import writeWorkbook from 'write-excel-file/node';
import { createLocalIndex } from '../../dist/local.js';
import { startBrowser } from '../support/browser.mjs';
import { createRandom } from '../support/random.mjs';
import { indexOf, recordsOf } from './support.mjs';

const csv = 'id,town,kg,seen,ok\na,Orléans €,70.1,2024-01-31,true\nb,,0.3,2024-02-01T10:30,false\n';
const days = ['2024-01-31T00:00:00.000Z', '2024-02-01T10:30:00.000Z'];
const expected = {
  a: { id: 'a', town: 'Orléans €', kg: 70.1, seen: days[0], ok: true },
  b: { id: 'b', kg: 0.3, seen: days[1], ok: false },
};
const table = [
  ['id', 'town', 'kg', 'seen', 'ok'],
  ['a', 'Orléans €', 70.1, new Date(days[0]), true],
  ['b', null, 0.1 + 0.2, new Date(days[1]), false],
];

const workbookOf = (sheets) =>
  writeWorkbook(
    Object.entries(sheets).map(([sheet, data]) => ({
      sheet,
      data,
      dateFormat: 'yyyy-mm-dd hh:mm',
    })),
  ).toBuffer();

function edited(workbook, path, edit) {
  const parts = unzipSync(workbook);
  return zipSync({ ...parts, [path]: strToU8(edit(strFromU8(parts[path]))) });
}

const parquetOf = (options) =>
  parquetWriteBuffer({
    columnData: [
      { name: 'id', data: ['a', 'b'], type: 'STRING' },
      { name: 'town', data: ['Orléans €', null], type: 'STRING' },
      { name: 'kg', data: [70.1, 0.3], type: 'FLOAT' },
      { name: 'seen', data: days.map((day) => new Date(day)), type: 'TIMESTAMP' },
      { name: 'ok', data: [true, false], type: 'BOOLEAN' },
    ],
    ...options,
  });

const utf16 = () => Buffer.from(`\ufeff${csv}`, 'utf16le');
const files = {
  'a Buffer': Buffer.from(csv),
  gzip: gzipSync(csv),
  'gzipped JSON': gzipSync(JSON.stringify(Object.values(expected))),
  'UTF-16': utf16(),
  'big-endian UTF-16': utf16().swap16(),
  'gzipped UTF-16': gzipSync(utf16()),
  'a workbook': await workbookOf({ Patients: table, Unused: [] }),
  Parquet: parquetOf({ rowGroupSize: 1 }),
  'Parquet with gzip inside': parquetOf({ codec: 'GZIP', compressors: { GZIP: gzipSync } }),
};

const recordsIn = async (source, options) => recordsOf(await indexOf(source, {}, options));

for (const [form, file] of Object.entries(files)) {
  test(`${form} gives the same records, and ends its progress`, async () => {
    let last;
    assert.deepEqual(await recordsIn(file, { onProgress: (heard) => (last = heard) }), expected);
    assert.equal(last.loaded, last.total);
  });
}

test('a byte order mark outranks encoding, and any other encoding needs it', async () => {
  assert.deepEqual(await recordsIn(utf16(), { encoding: 'windows-1252' }), expected);
  const latin = Buffer.from(csv.replace('€', '\x80'), 'latin1');
  await assert.rejects(recordsIn(latin), /option encoding/);
  assert.deepEqual(await recordsIn(latin, { encoding: 'windows-1252' }), expected);
  await assert.rejects(recordsIn(Buffer.from('a,b\nc,d', 'utf16le')), /encoding to "utf-16le"/);
  await assert.rejects(recordsIn(latin, { encoding: 'ansi' }), /"ansi" is not known/);
});

test('the one sheet with a table is taken, and of several one must be named', async () => {
  const withNotes = await workbookOf({ Notes: [['Read me']], Patients: table });
  assert.deepEqual(await (await createLocalIndex()).load(withNotes), {
    rows: 2,
    warnings: ['"Notes" was taken for notes and left out.'],
  });
  const workbook = await workbookOf({ Notes: [['Version', 2]], Patients: table });
  await assert.rejects(recordsIn(workbook), /"Notes", "Patients".*option sheet/);
  await assert.rejects(recordsIn(workbook, { sheet: 'Visits' }), /"Notes", "Patients"/);
  for (const sheet of ['Patients', 2])
    assert.deepEqual(await recordsIn(workbook, { sheet }), expected);
});

test("a workbook's rows follow the rules of CSV, and a merged cell is in all its rows", async () => {
  const rows = [
    ['Weights'],
    [],
    ['site', 'kg'],
    [{ value: 'Lyon', rowSpan: 2 }, 1.234],
    [null, 2.345],
  ];
  assert.deepEqual(Object.values(await recordsIn(await workbookOf({ Sheet: rows }))), [
    { site: 'Lyon', kg: 1.234 },
    { site: 'Lyon', kg: 2.345 },
  ]);
  rows.splice(3, 0, ['name', 'kilograms']);
  await assert.rejects(recordsIn(await workbookOf({ Sheet: rows })), /Row 4: .*skipRows/);
});

test('the columns of a Parquet file line up, wherever their pages end', async () => {
  const rows = Array.from({ length: 700 }, (_, n) => ({
    id: `r${n}`,
    n: n % 9 === 0 ? 0 : n / 4,
    ...(n % 3 > 0 && { site: `site ${n % 5}` }),
  }));
  const columnData = Object.entries({ id: 'STRING', n: 'DOUBLE', site: 'STRING' }).map(
    ([name, type]) => ({ name, type, data: rows.map((row) => row[name] ?? null) }),
  );
  assert.deepEqual(
    await recordsIn(parquetWriteBuffer({ columnData, pageSize: 256, rowGroupSize: 300 })),
    Object.fromEntries(rows.map((row) => [row.id, row])),
  );
});

test('a file is refused by its unpacked size, before it is unpacked', async () => {
  const workbook = files['a workbook'];
  const stray = edited(workbook, 'xl/worksheets/sheet1.xml', (xml) =>
    xml.replace('</sheetData>', '<row r="99999"><c r="XFD99999"><v>1</v></c></row></sheetData>'),
  );
  await assert.rejects(recordsIn(stray), { code: 'too_large', message: /stray cell/ });

  const swollen = Buffer.from(zipSync({ 'xl/workbook.xml': strToU8('<workbook/>') }, { level: 0 }));
  const entry = swollen.indexOf('PK\x01\x02');
  swollen.writeUInt32LE(300 << 20, entry + 24);
  await assert.rejects(recordsIn(swollen), { code: 'too_large', message: /256 MiB/ });
});

test('a file that is cut off or of another kind is refused as such', async () => {
  const uncomputed = edited(files['a workbook'], 'xl/worksheets/sheet1.xml', (xml) =>
    xml.replace('<v>70.1</v>', '<f>70+0.1</f><v/>'),
  );
  const cut = (file) => new Uint8Array(file).slice(0, -12);
  for (const [file, message] of [
    [cut(files.gzip), /gzip file .* cut off/],
    [cut(files['a workbook']), /workbook .* cut off/],
    [cut(files.Parquet), /Parquet file .* cut off/],
    [uncomputed, /formula in C2 has no stored result/],
    [Buffer.from('version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9'), /Git LFS/],
    [zipSync({ 'a.csv': strToU8(csv) }), /zip archive/],
    [Buffer.from('d0cf11e0a1b11ae1', 'hex'), /old \.xls/],
  ]) {
    await assert.rejects(recordsIn(file), { code: 'invalid_data', message });
  }
});

test('damaged files are refused with a code, and change nothing', async () => {
  const { int } = createRandom(1);
  const index = await createLocalIndex({ domain: { id: false } });
  const stored = zipSync(unzipSync(files['a workbook']), { level: 0 });
  const rounds = Number(process.env.CROSSTALLY_DAMAGED_FILES ?? 40);
  for (const file of [files.gzip, stored, files.Parquet]) {
    let refused = 0;
    for (let round = 0; round < rounds; round++) {
      const bytes = new Uint8Array(file).slice();
      for (let edits = int(1, 4); edits > 0; edits--) bytes[int(0, bytes.length - 1)] = int(0, 255);
      const before = index.discover();
      await index.load(bytes).catch((error) => {
        assert.match(error.code, /^(invalid_data|too_large)$/, error.stack);
        assert.deepEqual(index.discover(), before);
        refused++;
      });
    }
    assert.ok(refused > 0);
  }
});

test('a page under a strict policy reads them all, and fetches each library when needed', async () => {
  const policy = "script-src 'self' 'wasm-unsafe-eval'";
  const browser = await startBrowser({ headers: { 'Content-Security-Policy': policy } });
  after(() => browser.stop());
  const { page, errors } = await browser.openPage();
  // The library would unpack a sheet of this size in a worker.
  const large = await workbookOf({
    Sheet: [['n'], ...Array.from({ length: 15_000 }, (_, n) => [n])],
  });
  const sources = [
    files['UTF-16'],
    files.gzip,
    large,
    files.Parquet,
    files['Parquet with gzip inside'],
  ];
  const seen = await page.evaluate(
    async (sources) => {
      const { createLocalIndex } = await import('/dist/local.js');
      const scripts = () => performance.getEntriesByType('resource').length;
      const seen = [];
      for (const source of sources) {
        const index = await createLocalIndex();
        const before = scripts();
        const { rows } = await index.load(Uint8Array.from(atob(source), (c) => c.charCodeAt(0)));
        seen.push(`${rows} rows${scripts() > before ? ' and a script' : ''}`);
      }
      return seen;
    },
    sources.map((source) => Buffer.from(source).toString('base64')),
  );
  assert.deepEqual(seen, [
    '2 rows',
    '2 rows',
    '15000 rows and a script',
    '2 rows and a script',
    '2 rows and a script',
  ]);
  assert.deepEqual(errors, []);
});
