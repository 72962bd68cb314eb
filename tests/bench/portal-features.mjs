// The portal's tables, entity switch and download, on 10,000 and 100,000 records in three nodes.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { documentType, nodeOf, serveGraphql } from '../../demo/showcase/own-nodes.mjs';
import { bundlePortal } from '../../scripts/lib/portal.mjs';
import { among, scratchFolder } from '../portal/support.mjs';
import { createRandom } from '../support/random.mjs';
import { inBrowser, printTable } from './harness.mjs';
import { median, traceTasks } from '../support/page-tasks.mjs';

const rounds = 3;
// Added to every request in a further run, to count the round trips that follow one another on a node.
const delayMs = 200;
const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));

const keywords = ['donor', 'sex', 'tissue', 'site', 'drug'];
const numbers = ['age', 'weight'];
const fields = Object.fromEntries([
  ...keywords.map((name) => [name, 'keyword']),
  ...numbers.map((name) => [name, 'number']),
]);

/** Ten times the records also have ten times the donors, sites and drugs. */
function recordsOf(seed, count) {
  const { int, pick } = createRandom(seed);
  return times(count, () => ({
    donor: `D${int(1, count / 3)}`,
    sex: pick(['Female', 'Male']),
    tissue: pick(['Tumour', 'Normal', 'Blood']),
    site: `Site ${int(1, count / 800)}`,
    drug: `Drug ${int(1, count / 800)}`,
    age: int(18, 90),
    weight: int(450, 1200) / 10,
  }));
}

const cohorts = [among('sex', 'Female'), among('tissue', 'Tumour'), among('site', 'Site 1')]
  .map((filters, i) => `&cohort=${encodeURIComponent(JSON.stringify({ name: `C${i}`, filters }))}`)
  .join('');
const summary = 'field=age&field=weight&field=tissue&field=drug';
const tab = (view) => `.tabs a[href*="view=${view}"]`;

/** Where each starts, and what is then clicked. */
const actions = {
  'Cross-table': ['rows=site&columns=drug&percent=row', tab('table')],
  'Summary by group': [`${summary}&by=field:sex`, tab('summary')],
  'Summary of three cohorts': [`${summary}&by=cohort${cohorts}`, tab('summary')],
  'Overlap of three cohorts': [cohorts, tab('overlap')],
  'Overlap, counting donors': [`count=donor${cohorts}`, tab('overlap')],
  'Switch to donors': ['', '.choice label:last-child input'],
  'Download all records': ['view=records', '.fetching button'],
};

/** In the page: clicks, and resolves to the time until nothing is being counted or fetched. */
async function clickAndWait(selector) {
  const frame = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  const start = performance.now();
  document.querySelector(selector)?.click();
  do await frame();
  while (document.querySelector('[aria-busy=true], progress, .figure.unknown'));
  const took = performance.now() - start;
  const problem = document.querySelector('[role=alert], .figure.inexact');
  if (problem) throw new Error(problem.textContent);
  return took;
}

async function measure(size, folder) {
  const served = await Promise.all(
    times(3, (i) => nodeOf(fields, recordsOf(i + 1, Math.round(size / 3)))),
  );
  const link = { delayMs: 0, requests: 0, trips: [] };
  const servers = await Promise.all(
    served.map((node, i) =>
      serveGraphql(async () => {
        link.requests++;
        const trip = link.trips[i] + 1;
        if (link.delayMs > 0) await new Promise((done) => setTimeout(done, link.delayMs));
        link.trips[i] = Math.max(link.trips[i], trip);
        return node;
      }),
    ),
  );
  const remoteNodes = servers.map(({ origin }, i) => ({
    displayName: `Node ${i}`,
    documentType,
    graphqlUrl: `${origin}/graphql`,
    records: true,
  }));
  const network = { entities: { donor: { id: 'donor' } }, remoteNodes };
  const portal = { facets: ['sex', 'tissue'], charts: ['sex', 'age'] };
  writeFileSync(join(folder, 'network.json'), JSON.stringify({ portal, network }));

  const rows = [];
  async function work({ page, browser }) {
    await page.setViewportSize({ width: 1440, height: 900 });
    async function run([start, control], delay) {
      await page.goto(`${browser.origin}/portal/?${start}`);
      await page.locator('.facet .exact').first().waitFor({ timeout: 120_000 });
      await page.evaluate(clickAndWait, 'nothing');
      Object.assign(link, { delayMs: delay, requests: 0, trips: served.map(() => 0) });
      const click = async () => ({ took: await page.evaluate(clickAndWait, control) });
      const traced = await traceTasks(browser.browser, page, click);
      link.delayMs = 0;
      return { ...traced, requests: link.requests, trips: Math.max(...link.trips) };
    }
    for (const [action, steps] of Object.entries(actions)) {
      const runs = [];
      for (let i = 0; i < rounds; i++) runs.push(await run(steps, 0));
      const middle = (name) => median(runs.map((each) => each[name]));
      const slow = await run(steps, delayMs);
      rows.push({
        Action: action,
        Records: size,
        'Until final, ms': middle('took'),
        'Longest task, ms': middle('task'),
        'Most CPU in a task, ms': middle('taskCpu'),
        'Page CPU, ms': middle('cpu'),
        Requests: middle('requests'),
        'Round trips': slow.trips,
      });
    }
  }
  await inBrowser(work, { folders: { '/portal': folder } });
  await Promise.all(servers.map((server) => server.stop()));
  return rows;
}

const folder = scratchFolder();
await bundlePortal(folder);
const rows = [...(await measure(10_000, folder)), ...(await measure(100_000, folder))];
printTable(`The portal's features, on three served files (median of ${rounds})`, rows);
