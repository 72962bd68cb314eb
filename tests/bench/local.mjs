// The local index beside ItemsJS in Chromium: `node tests/bench/local.mjs [rows...]`.
import assert from 'node:assert/strict';
import { fileURLToPath } from 'node:url';
import { npmPackages } from '../../scripts/lib/install.mjs';
import { startBrowser } from '../support/browser.mjs';

const given = process.argv.slice(2).map(Number).filter(Boolean);
const sizes = given.length > 0 ? given : [10_000, 100_000, 1_000_000];

await npmPackages(fileURLToPath(new URL('.', import.meta.url)));
const browser = await startBrowser({
  folders: { '/tests': 'tests' },
  args: ['--js-flags=--expose-gc'],
});

async function openContender(name) {
  const { page, errors, close } = await browser.openPage();
  const call = (...step) =>
    page.evaluate(
      async ([method, ...args]) => (await import('/tests/bench/page/local.mjs'))[method](...args),
      step,
    );
  const inspector = await page.context().newCDPSession(page);
  async function heldBytes() {
    await call('forgetRows');
    await inspector.send('HeapProfiler.collectGarbage');
    const { usedSize, backingStorageSize } = await inspector.send('Runtime.getHeapUsage');
    return usedSize + backingStorageSize + (await call('wasmBytes'));
  }
  await call('prepare', name);
  const before = await heldBytes();
  return { call, errors, close, megabytes: async () => ((await heldBytes()) - before) / 1e6 };
}

/** The contenders take turns and each keeps its best time, which evens out a busy machine. */
async function bestTimes(contenders, runs, ...step) {
  const best = contenders.map(() => Infinity);
  for (let run = 0; run < runs; run++) {
    const results = [];
    for (const { call } of contenders) results.push(await call(...step));
    assert.deepEqual(results[0].answers, results[1].answers);
    results.forEach(({ ms }, i) => (best[i] = Math.min(best[i], ms)));
  }
  return best;
}

const round = (number) => Number(number.toPrecision(3));
const line = ([ours, theirs], target) => ({
  Crosstally: round(ours),
  ItemsJS: round(theirs),
  ratio: round(theirs / ours),
  target,
});

try {
  for (const rows of sizes) {
    const both = [await openContender('crosstally'), await openContender('itemsjs')];
    const runs = rows > 100_000 ? 2 : rows > 10_000 ? 5 : 12;
    const loading = await bestTimes(both, runs, 'timeLoad', rows);
    const memory = [await both[0].megabytes(), await both[1].megabytes()];
    const queries = await bestTimes(
      both,
      runs,
      'timeQueries',
      rows > 100_000 ? 8 : rows > 10_000 ? 30 : 100,
    );
    const { small, large } = await both[0].call('timeRenames', rows);
    assert.deepEqual(
      both.flatMap(({ errors }) => errors),
      [],
    );
    await Promise.all(both.map(({ close }) => close()));

    console.log(`\nLocal index, ${rows.toLocaleString('en')} rows with 10 facets`);
    console.table({
      'filtered facet query (ms)': line(queries, 10),
      'loading (ms)': line(loading, 2),
      'memory (MB)': line(memory, 2),
    });
    console.log(
      `Renaming a company: ${round(small)} ms for 100 records, ${round(large)} ms for a tenth of all.`,
    );
  }
} finally {
  await browser.stop();
}
