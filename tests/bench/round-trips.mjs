// Round trips, times and bytes over a line of 100 ms and 10 Mbit/s, on three real nodes. Arranger's
// own federating server is at the end of such a line, and 100 ms from its nodes.
//
//   node tests/bench/round-trips.mjs [--records 6000]
import { parseArgs } from 'node:util';
import { large, startArranger, startNetwork, startOpenSearch } from '../servers/index.mjs';
import { createLink, takeTraffic } from '../support/slow-link.mjs';
import { inBrowser, printTable, size, times } from './harness.mjs';
import { median } from './page/timing.mjs';

const options = { records: { type: 'string', default: '60000' } };
const recordsPerNode = Number(parseArgs({ options }).values.records);
const roundTripMs = 100;
const dayMs = 86_400_000;

function withDates(dataset) {
  for (const node of dataset.nodes) {
    node.mappings.properties.seen = { type: 'date' };
    node.records = node.records.slice(0, recordsPerNode).map((record, i) => {
      const seen = new Date(Date.UTC(2021, 0, 1) + (i % 1000) * dayMs).toISOString();
      return { ...record, seen };
    });
  }
  return dataset;
}

const dataset = withDates(large());
const { facets, documentType } = dataset;
const each = (names, settings) => Object.fromEntries(names.map((name) => [name, settings]));
const choosing = (fieldName, value) => ({
  op: 'and',
  content: [{ op: 'in', content: { fieldName, value: [value] } }],
});

const dictionary = {
  ...each(facets, { type: 'keyword' }),
  age: { type: 'number', range: [0, 120] },
  seen: { type: 'date', range: ['2021-01-01', '2023-12-31'] },
};
const tops = each(facets, { top: 10 });
const histograms = { ...tops, ...each(['age', 'seen'], { histogram: true }) };
const largeFacet = { ...tops, gene: { top: 10 } };
const views = [
  { name: 'One facet', aggregations: facets.slice(0, 1) },
  { name: '12 facets', aggregations: facets },
  { name: '12 facets with top', aggregations: tops },
  { name: 'Those and two histograms', aggregations: histograms },
  { name: 'The same, with a dictionary', aggregations: histograms, network: { dictionary } },
  { name: 'Those and a large facet', aggregations: largeFacet },
  {
    name: 'The same, singleValued',
    aggregations: largeFacet,
    node: { singleValued: ['gene'] },
  },
];

const opensearch = await startOpenSearch();
const opensearchUrl = opensearch.url;
const servers = await startNetwork(dataset, { hub: false, opensearchUrl });
const usersLine = createLink({ roundTripMs, bitsPerSecond: 10e6 });
const hubsLine = createLink({ roundTripMs });

async function reachNodes(line, kind) {
  const proxies = [];
  const remoteNodes = [];
  for (const { nodeId, displayName, graphqlUrl } of servers.network.remoteNodes) {
    const proxy = await line.reach(kind === 'arranger' ? graphqlUrl : opensearchUrl);
    proxies.push(proxy);
    remoteNodes.push(
      kind === 'arranger'
        ? { displayName, documentType, graphqlUrl: proxy.url }
        : { displayName, kind, url: proxy.url, index: servers.indices[nodeId] },
    );
  }
  return { kind, proxies, remoteNodes };
}

const networkOf = ({ remoteNodes }, view = {}) => ({
  ...view.network,
  remoteRequests: { headers: ['authorization'] },
  remoteNodes: remoteNodes.map((node) => ({ ...node, ...view.node })),
});

async function measure(call, { proxies }, request) {
  const ms = await call('round-trips', 'timeQuery', request);
  const traffic = proxies.map(takeTraffic);
  const requests = traffic.flatMap((own, i) =>
    own.requests.map(({ url, body }) => ({ url: new URL(url, proxies[i].url).href, body })),
  );
  return { ms, trips: Math.max(...traffic.map(({ trips }) => trips)), node: traffic[0], requests };
}

async function viewRow(call, nodes, view) {
  const { aggregations } = view;
  await call('round-trips', 'open', networkOf(nodes, view));
  const first = await measure(call, nodes, { aggregations });
  const clicks = [];
  for (const facet of ['access', 'sex', 'vital_status', 'stage', 'platform']) {
    const request = { aggregations, filters: choosing(facet, `${facet}_1`) };
    const click = await measure(call, nodes, request);
    // Or the second of two equal requests would be answered from OpenSearch's caches.
    await fetch(`${opensearchUrl}/_cache/clear?request=true&query=true`, { method: 'POST' });
    const bareMs = await call('round-trips', 'timeBareFetch', click.requests);
    nodes.proxies.forEach(takeTraffic);
    clicks.push({ ...click, bareMs });
  }
  const usual = (valueOf) => median(clicks.map(valueOf));
  return {
    Request: view.name,
    'First view': first.trips,
    'A click': Math.max(...clicks.map(({ trips }) => trips)),
    'Click (ms)': usual(({ ms }) => ms),
    'Against a bare fetch': times(
      usual(({ ms, bareMs }) => ms / bareMs),
      1,
    ),
    Requests: usual(({ node }) => node.requests.length),
    Sent: size(usual(({ node }) => node.sent)),
    Received: size(usual(({ node }) => node.received)),
  };
}

async function browsingRow(call, nodes, hub) {
  const runs = [];
  for (let seed = 1; seed <= 3; seed++) {
    await call('round-trips', 'open', networkOf(nodes));
    const ms = await call('round-trips', 'timeClicks', hub.url, facets, seed);
    runs.push({ ...ms, own: nodes.proxies.map(takeTraffic)[0], hubs: takeTraffic(hub.nodes[0]) });
  }
  const usual = (valueOf) => median(runs.map(valueOf));
  const load = (name) =>
    `${usual((run) => run[name].requests.length)} requests, ${size(usual((run) => run[name].received))}`;
  const [ours, theirs] = [usual((run) => run.ours), usual((run) => run.hub)];
  return {
    Nodes: nodes.kind,
    'Crosstally (ms)': ours,
    "Arranger's network (ms)": theirs,
    Speed: times(theirs, ours),
    'A node, for Crosstally': load('own'),
    'A node, for Arranger': load('hubs'),
  };
}

let hubServer;
try {
  const { proxies, remoteNodes } = await reachNodes(hubsLine, 'arranger');
  const index = servers.indices.a;
  hubServer = await startArranger({ opensearchUrl, index, documentType, network: { remoteNodes } });
  const hub = { url: (await usersLine.reach(hubServer.graphqlUrl)).url, nodes: proxies };
  await inBrowser(async ({ call }) => {
    const browsing = [];
    for (const kind of ['arranger', 'opensearch']) {
      const nodes = await reachNodes(usersLine, kind);
      const rows = [];
      for (const view of views) rows.push(await viewRow(call, nodes, view));
      printTable(`Round trips on ${kind} nodes, and what a click costs each node`, rows);
      browsing.push(await browsingRow(call, nodes, hub));
    }
    printTable("16 clicks on 12 facets with top. A node's load includes the first view", browsing);
  });
} finally {
  await Promise.all([usersLine.stop(), hubsLine.stop(), hubServer?.stop(), servers.stop()]);
  await opensearch.stop();
}
