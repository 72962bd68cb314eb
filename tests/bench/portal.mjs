// The portal with 50 nodes and 200 fields: what each action costs the page, and its worst task.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { bundlePortal } from '../../scripts/lib/portal.mjs';
import { startCrowd } from '../portal/crowd.mjs';
import { scratchFolder } from '../portal/support.mjs';
import { inBrowser, printTable } from './harness.mjs';
import { median, traceTasks } from '../support/page-tasks.mjs';

const rounds = 5;

/** In the page: acts, and follows the frames until every figure is final. */
async function follow({ click, type, scroll }) {
  // At this priority a frame's end is noted before any timer that the page set during it.
  const urgently = (task) => globalThis.scheduler.postTask(task, { priority: 'user-blocking' });
  const frame = () => new Promise((done) => requestAnimationFrame(() => urgently(done)));
  const find = ([selector, i]) => document.querySelectorAll(selector)[i];
  const ends = [await frame().then(() => performance.now())];
  const next = async () => ends.push(await frame().then(() => performance.now()));
  if (click) find(click).click();
  if (type) {
    const input = Object.assign(document.querySelector('.facets-head input'), { value: type });
    input.dispatchEvent(new Event('input'));
  }
  for (let top = 0; top < (scroll ?? 0); top += 100) {
    document.querySelector('aside').scrollTop = top;
    await next();
  }
  do await next();
  while (document.querySelector('[aria-busy=true], .figure:not(.exact)'));
  const finished = ends.at(-1);
  // Charts are drawn after the figures.
  for (let i = 0; i < 5; i++) await next();
  const frames = ends.slice(1).map((end, i) => end - ends[i]);
  return { first: frames[0], final: finished - ends[0], longest: Math.max(...frames) };
}

const actions = {
  'Tick a value': (i) => ({ click: ['.facet[aria-label="Field 000"] .value input', i] }),
  'Untick it, from the cache': (i) => ({
    click: ['.facet[aria-label="Field 000"] .value input', rounds - 1 - i],
  }),
  'Show the coverage table': () => ({
    click: ['.tabs a[href*=coverage]', 0],
    undo: ['.tabs a', 0],
  }),
  'Scroll the 200 facets': () => ({ scroll: 4000 }),
  'Open a facet': () => ({ click: ['.facet [aria-expanded=false]', 0] }),
  'Find a field': (i) => ({ type: i % 2 ? 'field' : '19' }),
};

const folder = scratchFolder();
const [{ network, stop }] = await Promise.all([startCrowd(), bundlePortal(folder)]);
writeFileSync(join(folder, 'network.json'), JSON.stringify({ network }));

await inBrowser(
  async ({ page, browser }) => {
    await page.setViewportSize({ width: 1440, height: 900 });
    await page.goto(`${browser.origin}/portal/`);
    await page.locator('.facet .exact').first().waitFor({ timeout: 120_000 });
    await page.evaluate(follow, {});

    const rows = [];
    for (const [action, stepOf] of Object.entries(actions)) {
      const runs = [];
      for (let i = 0; i < rounds; i++) {
        const act = () => page.evaluate(follow, stepOf(i));
        runs.push(await traceTasks(browser.browser, page, act));
        if (stepOf(i).undo) await page.evaluate(follow, { click: stepOf(i).undo });
      }
      const middle = (name) => median(runs.map((run) => run[name]));
      rows.push({
        Action: action,
        'First frame, ms': middle('first'),
        'Longest frame, ms': middle('longest'),
        'Longest task, ms': middle('task'),
        'Most CPU in a task, ms': middle('taskCpu'),
        'Page CPU, ms': middle('cpu'),
        'Until final, ms': middle('final'),
      });
    }
    printTable(`The portal, 50 nodes by 200 fields (median of ${rounds})`, rows);
  },
  { folders: { '/portal': folder } },
);
await stop();
