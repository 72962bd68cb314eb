// A million rows as CSV, gzip and Parquet, and a tenth as a workbook, loaded and first asked in
// Chromium: `node tests/bench/files.mjs [DIST]`.
// DIST is the dist/ folder of another build, whose time for the CSV file is then shown too.
import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { parquetWriteBuffer } from 'hyparquet-writer';
import writeWorkbook from 'write-excel-file/node';
import { root } from '../../scripts/lib/shell.mjs';
import { createRandom } from '../support/random.mjs';
import { inBrowser, printTable, size } from './harness.mjs';

const rows = 1_000_000;
const workbookRows = rows / 10;
const runs = 3;
const [otherBuild] = process.argv.slice(2);

const { int, pick, skewed, chance } = createRandom(1);
const columnData = Object.entries({
  id: ['STRING', (row) => `P${row + 1}`],
  sex: ['STRING', () => pick(['Female', 'Male'])],
  site: ['STRING', () => `Site ${skewed(40)}`],
  diagnosis: ['STRING', () => `Diagnosis ${skewed(600)}`],
  stage: ['STRING', () => (chance(0.2) ? null : pick(['I', 'II', 'III', 'IV']))],
  age: ['INT32', () => int(0, 99)],
  days: ['INT32', () => int(0, 36_000)],
  weight: ['DOUBLE', () => int(3000, 15_000) / 100],
  seen: ['DATE', () => new Date(int(10_000, 20_000) * 86_400_000)],
  alive: ['BOOLEAN', () => chance(0.7)],
}).map(([name, [type, draw]]) => ({
  name,
  type,
  data: Array.from({ length: rows }, (_, row) => draw(row)),
}));

const cellOf = (value) => (value instanceof Date ? value.toISOString().slice(0, 10) : value);
const lines = [columnData.map(({ name }) => name).join()];
for (let row = 0; row < rows; row++)
  lines.push(columnData.map(({ data }) => cellOf(data[row])).join());
const csv = Buffer.from(lines.join('\n'));
const untyped = columnData.map(({ name, data }) => ({ name, data }));
const storedAs = {
  STRING: { type: 'BYTE_ARRAY', converted_type: 'UTF8' },
  DATE: { type: 'INT32', converted_type: 'DATE' },
};
const schema = [
  { name: 'root', num_children: columnData.length },
  ...columnData.map(({ name, type }) => ({
    name,
    type,
    repetition_type: 'OPTIONAL',
    ...storedAs[type],
  })),
];
const sheet = [
  columnData.map(({ name }) => name),
  ...Array.from({ length: workbookRows }, (_, row) => columnData.map(({ data }) => data[row])),
];
const files = {
  'rows.csv': csv,
  'rows.csv.gz': gzipSync(csv),
  // One row group, as pyarrow writes this many rows.
  'rows.parquet': Buffer.from(
    parquetWriteBuffer({ columnData: untyped, schema, rowGroupSize: rows }),
  ),
  'tenth.xlsx': await writeWorkbook(sheet, { dateFormat: 'yyyy-mm-dd' }).toBuffer(),
};
const folder = join(root, 'build/bench-files');
mkdirSync(folder, { recursive: true });
for (const [name, bytes] of Object.entries(files)) writeFileSync(join(folder, name), bytes);

const cases = Object.keys(files).map((file) => ({ file, build: '/dist' }));
if (otherBuild) cases.push({ file: 'rows.csv', build: '/other' });

const requests = {
  'A facet': ['query', { aggregations: ['diagnosis'] }],
  'A text search of every keyword, with a million ids': ['search', { text: 'site 7' }],
  'A search with a typo': ['search', { text: 'diagnossis~ p12*' }],
  'Hits by a number': ['search', { orderBy: [{ field: 'weight' }] }],
  'Hits by id, descending': ['search', { orderBy: [{ field: 'id', direction: 'desc' }] }],
  'Quartiles in 600 groups': [
    'query',
    { aggregations: { diagnosis: { aggregations: { weight: { percentiles: [25, 50, 75] } } } } },
  ],
};
const asked = new Map(Object.keys(requests).map((name) => [name, []]));

/** On a fresh page. The main thread's CPU time is the steadier figure on a busy machine. */
async function measure(browser, { file, build }) {
  const { page, errors, close } = await browser.openPage();
  const call = (...step) =>
    page.evaluate(
      async ([name, ...args]) => (await import('/tests/bench/page/files.mjs'))[name](...args),
      step,
    );
  const inspector = await page.context().newCDPSession(page);
  await inspector.send('Performance.enable');
  const cpuMs = async () =>
    (await inspector.send('Performance.getMetrics')).metrics.find(
      ({ name }) => name === 'ThreadTime',
    ).value * 1000;
  await call('prepare', build, `/files/${file}`);
  const before = await cpuMs();
  const measured = await call('timeLoad');
  const cpu = (await cpuMs()) - before;
  assert.equal(measured.rows, file.endsWith('.xlsx') ? workbookRows : rows);
  for (const [name, request] of file === 'rows.parquet' ? Object.entries(requests) : []) {
    const { complete, ...times } = await call('timeRequest', ...request);
    assert.ok(complete, name);
    asked.get(name).push(times);
  }
  assert.deepEqual(errors, []);
  await close();
  return { ...measured, cpu };
}

const results = cases.map(() => []);
await inBrowser(
  async ({ browser }) => {
    for (let run = 0; run < runs; run++) {
      for (const [i, each] of cases.entries()) results[i].push(await measure(browser, each));
    }
  },
  { folders: { '/files': folder, ...(otherBuild && { '/other': otherBuild }) } },
);
for (const [{ fields }] of results) assert.deepEqual(fields, results[0][0].fields);

const bestOf = (all, name) => Math.min(...all.map((result) => result[name]));
printTable(
  `Loading ten columns, best of ${runs}`,
  cases.map(({ file, build }, i) => {
    const best = (name) => bestOf(results[i], name);
    return {
      File: build === '/dist' ? file : `${file}, other build`,
      Size: size(files[file].length),
      'Load, ms': best('ms'),
      'CPU, ms': best('cpu'),
      'Longest task, ms': best('longestTask'),
      'Progress reports': best('reports'),
    };
  }),
);
printTable(
  `The first request of each sort on a million rows, best of ${runs}`,
  [...asked].map(([Request, all]) => ({
    Request,
    'Time, ms': bestOf(all, 'ms'),
    'Longest task, ms': bestOf(all, 'longestTask'),
  })),
);
