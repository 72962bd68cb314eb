// A local index beside DuckDB-WASM and crossfilter, in Node: from a CSV file to facets, tables and medians.
import assert from 'node:assert/strict';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { createFederation } from '../../dist/index.js';
import { createLocalIndex } from '../../dist/local.js';
import { npmPackages } from '../../scripts/lib/install.mjs';
import { root } from '../../scripts/lib/shell.mjs';
import { createRandom } from '../support/random.mjs';
import { printTable, times } from './harness.mjs';
import { median, timed } from './page/timing.mjs';

await npmPackages(join(root, 'tests/bench'));
const require = createRequire(import.meta.url);
const duckdb = require('@duckdb/duckdb-wasm/dist/duckdb-node-blocking.cjs');
const crossfilter = require('crossfilter2');

const sizes = {
  sex: 3,
  stage: 5,
  platform: 6,
  strategy: 8,
  type: 10,
  tissue: 20,
  country: 30,
  study: 60,
};
const facets = Object.keys(sizes);

function* drawRecords(length) {
  const { int, next, skewed } = createRandom(length);
  for (let row = 0; row < length; row++) {
    yield {
      ...Object.fromEntries(facets.map((name) => [name, `${name} ${skewed(sizes[name])}`])),
      age: int(0, 99),
      bmi: Number((15 + 10 * (next() + next() + next())).toFixed(4)),
    };
  }
}

/** The rows in that many files. No records are kept, as collecting garbage among them slows a load. */
function drawFiles(length, count) {
  const header = [...facets, 'age', 'bmi'].join();
  const files = Array.from({ length: count }, () => [header]);
  let row = 0;
  for (const record of drawRecords(length)) files[row++ % count].push(Object.values(record).join());
  return files.map((lines) => new TextEncoder().encode(lines.join('\n')));
}

// Each contender's `facets` gives the counts of tissues in one stage, having counted all the facets.
async function ours(files) {
  const indexes = [];
  for (const csv of files) {
    indexes.push(await createLocalIndex({ domain: { index: `file ${indexes.length}` } }));
    await indexes.at(-1).load(csv);
  }
  const federation = await createFederation({ local: indexes, cache: false });
  const ask = async (aggregations, filters) =>
    (await federation.query({ aggregations, filters })).aggregations;
  const grouped = async (inner) =>
    (await ask({ strategy: { aggregations: inner } })).strategy.buckets;
  return {
    first: () => ask(['sex']),
    async facets(stage) {
      const { tissue } = await ask(facets, {
        op: 'in',
        content: { fieldName: 'stage', value: [stage] },
      });
      return tissue.buckets[0].doc_count;
    },
    table: async () => (await grouped(['stage']))[0].aggregations.stage.buckets[0].doc_count,
    medians: async (name) =>
      (await grouped({ [name]: { percentiles: [50] } }))[0].aggregations[name].percentiles[0].value,
    close: () => [federation, ...indexes].forEach((each) => each.close()),
  };
}

async function startDuck() {
  const bundle = { mainModule: require.resolve('@duckdb/duckdb-wasm/dist/duckdb-eh.wasm') };
  const database = await duckdb.createDuckDB(
    { mvp: bundle, eh: bundle },
    new duckdb.VoidLogger(),
    duckdb.NODE_RUNTIME,
  );
  await database.instantiate();
  return database;
}

/** With enums and narrow numbers, which it is told in advance. */
function duck(database, csv) {
  database.registerFileBuffer('file.csv', csv.slice());
  const connection = database.connect();
  const rows = (sql) => connection.query(sql).toArray();
  const enumOf = (name) =>
    `ENUM(${Array.from({ length: sizes[name] }, (_, i) => `''${name} ${i + 1}''`)})`;
  const columns = [
    ...facets.map((name) => `${name}: '${enumOf(name)}'`),
    "age: 'UTINYINT'",
    "bmi: 'DOUBLE'",
  ];
  rows(
    `CREATE OR REPLACE TABLE t AS FROM read_csv('file.csv', header = true, columns = {${columns}})`,
  );
  const count = (name, where = '') =>
    rows(`SELECT ${name}, count(*) n FROM t ${where} GROUP BY ALL ORDER BY n DESC`);
  return {
    first: () => count('sex'),
    facets(stage) {
      const where = `WHERE stage = '${stage}'::${enumOf('stage').replaceAll("''", "'")}`;
      const counts = facets.map((name) => count(name, name === 'stage' ? '' : where));
      return Number(counts[facets.indexOf('tissue')][0].n);
    },
    table: () => Number(count('strategy, stage')[0].n),
    medians: (name) =>
      rows(
        `SELECT quantile_cont(${name}, 0.5) m, count(*) n FROM t GROUP BY strategy ORDER BY n DESC`,
      )[0].m,
  };
}

function crossfiltered(records) {
  const all = crossfilter(records);
  const dimensions = Object.fromEntries(
    facets.map((name) => [name, all.dimension((record) => record[name])]),
  );
  const groups = facets.map((name) => dimensions[name].group());
  return {
    facets(stage) {
      dimensions.stage.filterExact(stage);
      return groups.map((group) => group.top(Infinity))[facets.indexOf('tissue')][0].value;
    },
  };
}

const tasks = {
  'Eight facets under a tick': (each, run) => each.facets(`stage ${1 + (run % 5)}`),
  '8 × 5 cross-table': (each) => each.table?.(),
  'Median age in eight groups': (each) => each.medians?.('age'),
  'Median of a continuous number in eight groups': (each) => each.medians?.('bmi'),
};

async function timeLoad(open, samples) {
  const { ms, value } = await timed(async () => {
    const contender = await open();
    await contender.first();
    return contender;
  });
  samples.push(ms);
  return value;
}

const database = await startDuck();
const rows = [];
for (const length of [10_000, 1_000_000]) {
  const [csv] = drawFiles(length, 1);
  let [own, peer] = [];
  const loads = [[], []];
  for (let run = 0; run < 5; run++) {
    own?.close();
    own = await timeLoad(() => ours([csv]), loads[0]);
    peer = await timeLoad(() => duck(database, csv), loads[1]);
  }
  const split = await ours(drawFiles(length, 3));
  const contenders = [own, peer, crossfiltered([...drawRecords(length)]), split];
  const addRow = (Task, [mine, duckMs, crossMs, splitMs]) =>
    rows.push({
      Rows: length,
      Task,
      'Crosstally (ms)': mine,
      'DuckDB-WASM (ms)': duckMs,
      Speed: times(duckMs, mine),
      'crossfilter (ms)': crossMs,
      'Crosstally, as three nodes (ms)': splitMs,
    });
  addRow('From the file to a first facet', loads.map(median));
  for (const [name, task] of Object.entries(tasks)) {
    const runs = contenders.map(() => []);
    for (let run = 0; run < 10; run++) {
      let expected;
      for (const [i, contender] of contenders.entries()) {
        const { ms, value } = await timed(async () => task(contender, run));
        if (value === undefined) continue;
        assert.ok(Math.abs(value - (expected ??= value)) < 1e-9, `${name}: ${value}, ${expected}`);
        runs[i].push(ms);
      }
    }
    addRow(
      name,
      runs.map((all) => (all.length > 0 ? median(all) : undefined)),
    );
  }
  own.close();
  split.close();
}
printTable('A local index and its peers', rows);
