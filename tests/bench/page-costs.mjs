// What Crosstally costs a page: download, start-up, the longest task, and growth with the job.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { root } from '../../scripts/lib/shell.mjs';
import { listen } from '../support/loopback.mjs';
import { traceTasks } from '../support/page-tasks.mjs';
import { figure, inBrowser, printTable, serveReply, size, times } from './harness.mjs';
import { storedReplies } from './page/stored-replies.mjs';
import { median } from './page/timing.mjs';

const { names, replies } = storedReplies({ nodes: 10, fields: 3, keys: 5000 });
const servers = await Promise.all(replies.map(serveReply));
const urls = servers.map(({ origin }) => `${origin}/graphql`);

const growth = {
  Keys: [{ nodes: 5, fields: 2, keys: 3000 }, 'keys'],
  Nodes: [{ nodes: 30, fields: 5, keys: 200 }, 'nodes'],
  Fields: [{ nodes: 10, fields: 50, keys: 100 }, 'fields'],
};

/** One stand-in for many nodes, which also answers discovery. */
function serveCrowd(fields) {
  const { names, replies } = storedReplies({ nodes: 1, fields, keys: 20 });
  const extended = names.map((fieldName) => ({ fieldName, type: 'keyword' }));
  const discovery = JSON.stringify({ data: { file: { configs: { extended } } } });
  return listen(({ url }, response) => {
    response.writeHead(200, {
      'Access-Control-Allow-Origin': '*',
      'Access-Control-Allow-Headers': '*',
    });
    response.end(url.includes('configs') ? discovery : replies[0]);
  }).then((server) => ({ ...server, names }));
}

/** The longest task of a fresh page's first query, and the time that it all takes. */
async function timeCrowd({ call, reload, page, browser }, fields) {
  const { origin, names, stop } = await serveCrowd(fields);
  const crowd = Array.from({ length: 200 }, (_, i) => `${origin}/${i}/graphql`);
  const rows = [];
  for (const declares of [true, false]) {
    const runs = [];
    for (let run = 0; run < 3; run++) {
      await reload();
      const ask = () => call('page-costs', 'askOnce', crowd, names, declares);
      runs.push(await traceTasks(browser.browser, page, ask));
    }
    rows.push({
      Fields: declares ? 'Declared' : 'Discovered',
      'Longest task (ms)': median(runs.map(({ task }) => task)),
      'Main thread (ms)': median(runs.map(({ cpu }) => cpu)),
    });
  }
  await stop();
  printTable(`A cold query of 200 nodes × ${fields} fields`, rows);
}

await inBrowser(
  async (tab) => {
    const { call, reload } = tab;
    for (const fields of [20, 200]) await timeCrowd(tab, fields);
    await reload();
    const starts = [];
    for (let load = 0; load < 12; load++) {
      starts.push(await call('page-costs', 'timeStart', urls[0]));
      await reload();
    }
    const gzipped = starts[0].scripts.map(
      (path) => gzipSync(readFileSync(join(root, path))).length,
    );
    const long = await call('page-costs', 'findLongTasks', urls, names);
    printTable('A counting page', [
      { Measure: 'Download, gzipped', Value: size(gzipped.reduce((sum, bytes) => sum + bytes)) },
      {
        Measure: 'Import to first request, warm cache',
        Value: `${figure(median(starts.slice(3).map(({ ms }) => ms)))} ms`,
      },
      {
        Measure: 'Tasks over 50 ms, in ten queries of 10 × 3 × 5,000',
        Value: long.map(figure).join(', ') || 'none',
      },
    ]);

    const rows = [];
    for (const [name, [shape, grown]] of Object.entries(growth)) {
      const larger = { ...shape, [grown]: 10 * shape[grown] };
      const [small, large] = await call('page-costs', 'timeGrowth', shape, larger);
      rows.push({
        'Ten times the': name.toLowerCase(),
        From: `${shape.nodes} × ${shape.fields} × ${figure(shape.keys)}`,
        Time: times(large.ours, small.ours),
        'Plain JavaScript': times(large.plain, small.plain),
        'Engine memory': times(large.memoryBytes, small.memoryBytes),
      });
    }
    printTable('Growth', rows);
  },
  { headers: { 'Cache-Control': 'max-age=3600' } },
);
await Promise.all(servers.map((server) => server.stop()));
