// Serves the portal and three nodes on loopback until Ctrl-C. The nodes are our own index and
// schema, or with `--real`, Arranger on OpenSearch. PORT chooses the portal's port.
import { parseArgs } from 'node:util';
import { announce, stop } from './lib/shell.mjs';

const usualPort = 8080;

const { real } = parseArgs({ options: { real: { type: 'boolean' } } }).values;
const port = Number(process.env.PORT || usualPort);
if (!Number.isInteger(port) || port < 0 || port > 65535) stop('PORT must be from 0 to 65535.');

await import('./build.mjs');
const { startShowcase } = await import('../demo/showcase/showcase.mjs');

// Exiting ends the servers that are still starting, and removes their files.
let interrupt = () => process.exit(130);
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => interrupt());

announce(real ? 'Starting three Arranger nodes' : 'Starting three nodes');
const options = { real, port, orAnyPort: !process.env.PORT, masking: 'west' };
const showcase = await startShowcase(options).catch((error) =>
  stop(
    error.code === 'EADDRINUSE' ? `port ${port} is in use: set PORT to another.` : error.message,
  ),
);

console.log(`\nThe portal is at ${showcase.url}\nPress Ctrl-C to stop.`);
await new Promise((resolve) => (interrupt = resolve));
await showcase.stop();
