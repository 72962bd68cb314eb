// 10,000 queries over HTTP with random faults and cancellations. The nodes are stand-ins that send
// one stored reply: what is measured is the client's memory.
import assert from 'node:assert/strict';
import { faults, startFaultProxy } from '../servers/index.mjs';

import { createRandom } from '../support/random.mjs';
import { inBrowser, printTable, serveReply, size } from './harness.mjs';
import { networkOf, storedReplies } from './page/stored-replies.mjs';

const { chance, pick } = createRandom(2);
const { names, replies } = storedReplies({ nodes: 3, fields: 3, keys: 50 });
const mishaps = [
  faults.respond({ status: 503 }),
  faults.respond({ status: 401 }),
  faults.respond({ status: 200, body: '<html>' }),
  faults.cut(),
  faults.reset(),
  faults.delay(500),
];

const nodes = await Promise.all(replies.map(serveReply));
const proxies = await Promise.all(nodes.map(({ origin }) => startFaultProxy(`${origin}/graphql`)));
for (const proxy of proxies) {
  proxy.inject((request, forward) => (chance(0.04) ? pick(mishaps)(request, forward) : forward()));
}
const network = networkOf(
  proxies.map(({ url }) => url),
  [...names, 'chosen'],
);
network.remoteRequests = { headers: ['Authorization'] };

await inBrowser(async ({ call, page }) => {
  const inspector = await page.context().newCDPSession(page);
  await call('soak', 'open', network, names);
  const rows = [];
  for (let done = 2000; done <= 10_000; done += 2000) {
    const { usage, ...outcomes } = await call('soak', 'soak', 2000);
    assert.deepEqual([outcomes.pending, usage.queries, usage.requests], [0, 0, 0]);
    await inspector.send('HeapProfiler.collectGarbage');
    const { usedSize } = await inspector.send('Runtime.getHeapUsage');
    rows.push({
      Queries: done,
      ...Object.fromEntries(Object.entries(outcomes).map(([name, count]) => [name, String(count)])),
      'Engine memory': size(usage.memoryBytes),
      'JavaScript heap': size(usedSize),
    });
  }
  printTable('Random faults and cancellations', rows);
});
await Promise.all([...proxies, ...nodes].map((server) => server.stop()));
