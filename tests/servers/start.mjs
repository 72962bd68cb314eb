// Runs the wildlife-strike network until Ctrl-C: node tests/servers/start.mjs
import { birdstrikes, startNetwork } from './index.mjs';

const { network, hubUrl, opensearchUrl, stop } = await startNetwork(await birdstrikes());

const rows = [
  ['OpenSearch', opensearchUrl],
  ...network.remoteNodes.map((node) => [node.displayName, node.graphqlUrl]),
  ["Arranger's hub", hubUrl],
];
for (const [name, url] of rows) console.log(name.padEnd(24), url);
console.log('Press Ctrl-C to stop.');

// The servers alone do not keep this process alive.
const keepAlive = setInterval(() => {}, 60_000);
await new Promise((resolve) => process.on('SIGINT', resolve).on('SIGTERM', resolve));
await stop();
clearInterval(keepAlive);
