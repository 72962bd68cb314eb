// Each public entry over real HTTP, by the default transport and with the cache off, beside the
// bare requests that it makes. The nodes are real Arranger servers; for `searchFts`, stored replies.
import { join } from 'node:path';
import { build } from 'esbuild';
import { root } from '../../scripts/lib/shell.mjs';
import { birdstrikes, large, startNetwork, startOpenSearch } from '../servers/index.mjs';
import { figure, inBrowser, printTable, serveReply } from './harness.mjs';

const big = large();
const strikeFacets = [
  'airport.state',
  'aircraft.model',
  'aircraft.operator',
  'wildlife.species',
  'wildlife.size',
  'damage',
  'flight_phase',
  'time_of_day',
  'year',
  'month',
  'season',
  'speed_band',
];
const sizes = {
  '10,000 records': [
    await birdstrikes(),
    {
      facets: strikeFacets,
      few: ['flight_phase', 'wildlife.size'],
      many: 'airport.name',
      number: 'speed_knots',
      date: 'flight_date',
      size: 20,
    },
  ],
  '180,000 records': [
    big,
    { facets: big.facets, few: ['strategy', 'stage'], many: 'gene', number: 'age', size: 1000 },
  ],
};

function ftsReply(node, size) {
  const hits = Array.from({ length: size }, (_, i) => ({
    index: 'part',
    id: `doc-${node}-${i}`,
    score: 9 / (i + 1 + node / 4),
    sort: ['_score', `doc-${node}-${i}`],
  }));
  return JSON.stringify({
    indexDef: {}, // so that it answers discovery too, as an alias does
    status: { total: 1, failed: 0, successful: 1 },
    hits,
    total_hits: size,
    max_score: hits[0].score,
    took: 1,
    facets: null,
  });
}

async function timeFts(call, size) {
  const servers = await Promise.all([0, 1, 2].map((node) => serveReply(ftsReply(node, size))));
  const network = servers.map(({ origin }) => ({
    displayName: origin,
    kind: 'couchbase',
    url: origin,
    index: 'i',
    records: true,
    fields: { body: 'text' },
  }));
  const result = await call('interfaces', 'timeFts', network, size);
  await Promise.all(servers.map((server) => server.stop()));
  return ['`searchFts`', result];
}

await build({
  entryPoints: [join(root, 'dist/graphql.js')],
  outfile: join(root, 'build/peers/graphql.js'),
  bundle: true,
  format: 'esm',
  logLevel: 'error',
  define: { 'globalThis.process': 'undefined' },
});
const opensearch = await startOpenSearch();
const rows = new Map();
try {
  await inBrowser(
    async ({ call }) => {
      for (const [label, [dataset, names]] of Object.entries(sizes)) {
        const nodes = await startNetwork(dataset, { hub: false, opensearchUrl: opensearch.url });
        const network = {
          entities: { unit: { id: names.many } },
          remoteNodes: nodes.network.remoteNodes.map((node) => ({ ...node, records: true })),
        };
        const results = await call('interfaces', 'timeEntries', network, names).finally(nodes.stop);
        for (const [name, { ours, bare }] of [...results, await timeFts(call, names.size)]) {
          rows.set(name, {
            ...(rows.get(name) ?? { Entry: name }),
            [label]: `${figure(ours)} / ${figure(bare)}`,
          });
        }
      }
    },
    { folders: { '/peers': 'build/peers' } },
  );
} finally {
  await opensearch.stop();
}
printTable('Each entry / its bare requests (ms)', [...rows.values()]);
