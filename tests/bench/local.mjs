// The local index beside ItemsJS in Chromium: `node tests/bench/local.mjs [rows...]`.
import assert from 'node:assert/strict';
import { setTimeout } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { npmPackages } from '../../scripts/lib/install.mjs';
import { inBrowser, printTable, times } from './harness.mjs';

const names = ['crosstally', 'itemsjs'];
const given = process.argv.slice(2).map(Number).filter(Boolean);
const sizes = given.length > 0 ? given : [10_000, 100_000, 1_000_000];

await npmPackages(fileURLToPath(new URL('.', import.meta.url)));

async function openContender(browser, name) {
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

/** Each contender's load on pages that have run nothing yet, start-up included. */
async function firstLoads(browser, count, pages) {
  const best = [Infinity, Infinity];
  for (let page = 0; page < pages; page++) {
    for (const [i, name] of names.entries()) {
      const { call, close } = await openContender(browser, name);
      // The browser goes on working for a while after it opens a page.
      await setTimeout(700);
      best[i] = Math.min(best[i], (await call('timeLoad', count)).ms);
      await close();
    }
  }
  return best;
}

const comparisons = [];
const renames = [];

async function measure(browser, count) {
  const rows = count.toLocaleString('en');
  const note = (what, [ours, peer]) =>
    comparisons.push({
      Rows: rows,
      Measure: what,
      Crosstally: ours,
      ItemsJS: peer,
      Gain: times(peer, ours),
    });
  const [runs, queries] = count > 100_000 ? [2, 8] : count > 10_000 ? [5, 30] : [12, 100];

  note('first load of a page, ms', await firstLoads(browser, count, Math.min(runs, 3)));
  const both = [];
  for (const name of names) both.push(await openContender(browser, name));
  note('load, ms', await bestTimes(both, runs + 1, 'timeLoad', count));
  note('memory, MB', [await both[0].megabytes(), await both[1].megabytes()]);
  note('filtered facet query, ms', await bestTimes(both, runs, 'timeQueries', queries));
  const { small, large } = await both[0].call('timeRenames', count);
  renames.push({ Rows: rows, '100 records, ms': small, 'A tenth of all, ms': large });
  for (const { errors, close } of both) {
    assert.deepEqual(errors, []);
    await close();
  }
}

await inBrowser(
  async ({ browser }) => {
    for (const count of sizes) await measure(browser, count);
  },
  { args: ['--js-flags=--expose-gc'] },
);
printTable('The local index with 10 facets', comparisons);
printTable('Renaming a company that is referred to by', renames);
