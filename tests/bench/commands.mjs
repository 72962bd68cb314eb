// `init`, `check`, `query` and `export` on data files of several shapes, each as a process of its
// own. Words after the command choose shapes.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from '../../scripts/lib/shell.mjs';
import { createRandom } from '../support/random.mjs';
import { figure, printTable, size } from './harness.mjs';

const shapes = {
  '200 rows': { rows: 200 },
  '100,000 rows': { rows: 100_000 },
  '1,000,000 rows': { rows: 1_000_000 },
  '5,000 rows of 900 columns': { rows: 5_000, extraColumns: 890 },
  '40 files of 2,500 rows': { rows: 2_500, files: 40 },
};

const { chance, int, list, next, pick, skewed } = createRandom(7);
const remarks = ['stable', 'récidive', '"mild" pain', 'seen again, no change', 'lost to follow-up'];

// As a spreadsheet exports them: with quotes, accents, gaps, CRLF, and ids in no order.
const columns = {
  patient_id: () => `PT-${int(0, 2 ** 40).toString(36)}`,
  sex: () => pick(['Female', 'Male', '']),
  hospital: () => `Hôpital ${skewed(25)}`,
  diagnosis: () => `"C${skewed(900)}, malignant"`,
  stage: () => pick(['I', 'II', 'III', 'IV', 'NA']),
  age: () => (chance(0.05) ? '' : int(0, 99)),
  crp: () => Math.exp(6 * next()).toFixed(2),
  admitted: () => `${int(1, 28)}/${int(1, 12)}/${int(1995, 2024)}`,
  deceased: () => pick(['TRUE', 'FALSE']),
  remark: () => `"${list(0, 3, () => pick(remarks).replaceAll('"', '""')).join('; ')}"`,
};

function sheetOf({ rows, extraColumns = 0 }) {
  const extras = Array.from({ length: extraColumns }, (_, i) =>
    i % 2 ? [`item ${i}`, () => pick(['yes', 'no', 'unsure'])] : [`assay ${i}`, () => int(0, 500)],
  );
  const all = [...Object.entries(columns), ...extras];
  const lines = Array.from({ length: rows }, () => all.map(([, draw]) => draw()).join());
  return [all.map(([name]) => name).join(), ...lines, ''].join('\r\n');
}

const folder = join(root, 'build/bench-commands');
const reportMemory = `data:text/javascript,import { writeSync } from 'node:fs';
  process.on('exit', () => writeSync(3, String(process.resourceUsage().maxRSS)));`;

function run(...args) {
  const started = performance.now();
  const { status, output } = spawnSync(
    process.execPath,
    ['--import', reportMemory, join(root, 'dist/cli/main.js'), ...args],
    { cwd: folder, encoding: 'utf8', stdio: ['ignore', 'pipe', 'pipe', 'pipe'], maxBuffer: 1e8 },
  );
  const cost = `${figure((performance.now() - started) / 1000)} s, ${size(output[3] * 1024)}`;
  // `check` may have findings.
  assert.ok(status === 0 || (args[0] === 'check' && output[2] === ''), output[2]);
  return { cost, printed: output[1] };
}

const table = {
  aggregations: { stage: { aggregations: { sex: {}, crp: { percentiles: [25, 50, 75] } } } },
};

function measure({ files = 1, ...shape }) {
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  const names = Array.from({ length: files }, (_, i) => `site-${i}.csv`);
  for (const name of names) writeFileSync(join(folder, name), sheetOf(shape));

  const init = run('init', 'portal', ...names).cost;
  const check = run('check', 'portal').cost;
  const query = run('query', 'portal', '--format', 'json', '--request', JSON.stringify(table));
  const { total, aggregations } = JSON.parse(query.printed);
  assert.deepEqual([total, aggregations.stage.exact], [files * shape.rows, true]);

  const path = join(folder, 'portal/network.json');
  const settings = JSON.parse(readFileSync(path, 'utf8'));
  for (const node of settings.network.remoteNodes) node.records = true;
  writeFileSync(path, JSON.stringify(settings));
  const exported = run('export', 'portal', '--output', 'all.csv').cost;
  assert.equal(readFileSync(join(folder, 'all.csv'), 'latin1').split('\n').length, total + 2);
  return { init, check, query: query.cost, export: exported };
}

const words = process.argv.slice(2);
printTable(
  'The command line on data files: time and peak memory',
  Object.entries(shapes)
    .filter(([name]) => words.length === 0 || words.some((word) => name.includes(word)))
    .map(([Input, shape]) => ({ Input, ...measure(shape) })),
);
rmSync(folder, { recursive: true });
