// From opening the portal's address to its first counts, on a link of 100 ms and 10 Mbit/s.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { documentType, nodeOf, serveGraphql } from '../../demo/showcase/own-nodes.mjs';
import { strikeRegions } from '../../demo/showcase/birdstrikes.mjs';
import { portalSettings } from '../../demo/showcase/settings.mjs';
import { bundlePortal } from '../../scripts/lib/portal.mjs';
import { startHttpsHost, trustingFlags } from '../portal/https-host.mjs';
import { scratchFolder } from '../portal/support.mjs';
import { inBrowser, printTable } from './harness.mjs';

const bytesPerSecond = 10e6 / 8;
// At this delay all other work is small beside a round trip, so they can be counted.
const countingLatency = 3000;

/** In the page: notes when each stage is first on show. */
function watchStages() {
  const stages = {
    'The total': '.total .figure:not(.unknown)',
    'Facet counts': '.value .figure:not(.unknown)',
    'All final, histograms too':
      'body:has(.plot[data-certainty=exact]):not(:has([aria-busy=true]))',
  };
  const reached = {};
  globalThis.stages = new Promise((resolve) => {
    new MutationObserver(() => {
      for (const [stage, selector] of Object.entries(stages)) {
        if (document.querySelector(selector)) reached[stage] ??= performance.now();
      }
      if (Object.keys(reached).length === Object.keys(stages).length) resolve(reached);
    }).observe(document, { subtree: true, childList: true, attributes: true });
  });
}

/** The longest chain of requests, each begun after the last one ended, that was over by `time`. */
function roundTripsBy(time, requests) {
  const ended = requests.filter(({ responseEnd }) => responseEnd <= time);
  for (const request of ended) {
    const before = ended.filter(({ responseEnd }) => responseEnd <= request.startTime);
    request.depth = 1 + Math.max(0, ...before.map(({ depth = 0 }) => depth));
  }
  return Math.max(...ended.map(({ depth }) => depth));
}

async function visit(browser, url, latency) {
  const page = await browser.newPage();
  const session = await page.context().newCDPSession(page);
  await session.send('Network.enable');
  await session.send('Network.emulateNetworkConditions', {
    offline: false,
    latency,
    downloadThroughput: bytesPerSecond,
    uploadThroughput: bytesPerSecond,
  });
  await page.addInitScript(watchStages);
  await page.goto(url, { waitUntil: 'commit' });
  const times = await page.evaluate(() => globalThis.stages);
  const requests = await page.evaluate(() =>
    ['navigation', 'resource']
      .flatMap((type) => performance.getEntriesByType(type))
      .map((entry) => entry.toJSON()),
  );
  await page.close();
  // No count waits for the font or the icon.
  return { times, requests: requests.filter(({ name }) => !/\.(woff2|svg)$/.test(name)) };
}

const folder = scratchFolder();
const [host] = await Promise.all([startHttpsHost(), bundlePortal(folder)]);
const nodes = await Promise.all(
  (await strikeRegions()).map(async ({ name, fields, records }) => {
    const node = await nodeOf(fields, records);
    return { name, ...(await serveGraphql(() => node)) };
  }),
);
const remoteNodes = nodes.map(({ name, origin }) => ({
  displayName: name,
  documentType,
  graphqlUrl: `${origin}/graphql`,
}));
writeFileSync(
  join(folder, 'network.json'),
  JSON.stringify({ portal: portalSettings, remoteNodes }),
);
host.publish(folder);

await inBrowser(
  async ({ browser: { browser } }) => {
    const counted = await visit(browser, host.origin, countingLatency);
    const { times } = await visit(browser, host.origin, 100);
    const rows = Object.entries(counted.times).map(([stage, time]) => ({
      'On show': stage,
      'Round trips': roundTripsBy(time, counted.requests),
      'At 100 ms and 10 Mbit/s, ms': times[stage],
    }));
    printTable('A first visit to the portal, on three nodes', rows);
  },
  { args: trustingFlags },
);
await Promise.all([host, ...nodes].map((server) => server.stop()));
