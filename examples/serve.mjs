// Bundles the examples and serves them on loopback: `npm run examples [-- network.json]`.
// Without a network, it starts three real Arranger nodes of wildlife strikes.
import { readFile } from 'node:fs/promises';
import { birdstrikes, startNetwork } from '../tests/servers/index.mjs';
import { buildExamples, pages, withRecords } from '../tests/integrations/build-examples.mjs';
import { serveFolders } from '../tests/support/static-server.mjs';

async function startNodes() {
  const { network, stop } = await startNetwork(await birdstrikes(), { hub: false });
  for (const signal of ['SIGINT', 'SIGTERM']) {
    process.once(signal, () => stop().then(() => process.exit()));
  }
  return withRecords(network);
}

const [file] = process.argv.slice(2);
const network = file ? JSON.parse(await readFile(file, 'utf8')) : await startNodes();
const { origin } = await serveFolders({ '/examples': await buildExamples(network) });
for (const page of pages) console.log(`${origin}/examples/${page}/`);
