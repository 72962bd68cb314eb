// Top values, browsing and progressive results on three real Arranger nodes of 60,000 records,
// beside Arranger's own federating server.
import {
  faults,
  large,
  startFaultProxy,
  startNetwork,
  startOpenSearch,
} from '../servers/index.mjs';
import { inBrowser, printTable, size, times } from './harness.mjs';

const dataset = large();
const opensearch = await startOpenSearch();
const { network, hubUrl, stop } = await startNetwork(dataset, { opensearchUrl: opensearch.url });

async function topValues(call) {
  const rows = [];
  const singleValued = {
    remoteNodes: network.remoteNodes.map((node) => ({ ...node, singleValued: ['gene'] })),
  };
  for (const [field, name, nodes = network] of [
    ['gene', 'Skewed'],
    ['gene', 'Skewed, singleValued', singleValued],
    ['barcode', 'Flat'],
  ]) {
    const { top, full, hubMs } = await call(
      'real-nodes',
      'timeTop',
      { network: nodes, hubUrl },
      field,
    );
    for (const [request, { ms, bytes, rounds }] of [
      ['top: 10', top],
      ['all values', full],
    ]) {
      rows.push({
        Field: name,
        Request: request,
        'Time (ms)': ms,
        Replies: size(bytes),
        Rounds: rounds,
        'Against all values': times(full.ms, ms),
        "Arranger's network (ms)": hubMs,
        'Against Arranger': times(hubMs, ms),
      });
    }
  }
  printTable('One field of about 15,000 values a node', rows);
}

async function browsing(call) {
  const { ours, hub } = await call(
    'real-nodes',
    'timeBrowsing',
    { network, hubUrl },
    dataset.facets,
  );
  printTable('A first view and 16 clicks over 12 facets', [
    { 'Crosstally (ms)': ours, "Arranger's network (ms)": hub, Speed: times(hub, ours) },
  ]);
}

async function slowNode(call) {
  const [slow, ...others] = network.remoteNodes;
  const proxy = await startFaultProxy(slow.graphqlUrl);
  proxy.inject(faults.delay(2000), { on: 'count' });
  const delayed = { remoteNodes: [{ ...slow, graphqlUrl: proxy.url }, ...others] };
  const { median, worst } = await call('real-nodes', 'timeFirstCounts', delayed, dataset.facets);
  await proxy.stop();
  printTable('With one node delayed by 2 s: from the fastest reply to the first counts', [
    { 'Median (ms)': median, 'Worst of 7 (ms)': worst },
  ]);
}

try {
  await inBrowser(async ({ call }) => {
    await call('real-nodes', 'warmUp', { network, hubUrl }, dataset.facets);
    for (const part of [topValues, browsing, slowNode]) await part(call);
  });
} finally {
  await stop();
  await opensearch.stop();
}
