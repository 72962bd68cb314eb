// The running demonstration: the portal, its nodes with their switches, and a sign-in provider.
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { bundlePortal } from '../../scripts/lib/portal.mjs';
import { networkSettings, nodeSettings, portalSettings } from './settings.mjs';
import { addSwitches } from './switches.mjs';

async function realNetwork() {
  const { birdstrikes, startNetwork } = await import('../../tests/servers/index.mjs');
  const { network, stop } = await startNetwork(await birdstrikes(), { hub: false });
  return { nodes: network.remoteNodes, stop };
}

async function ownNetwork(portalUrl, masking) {
  const { startProvider } = await import('./provider.mjs');
  const { startOwnNodes } = await import('./own-nodes.mjs');
  const provider = await startProvider(portalUrl);
  const { nodes, stop } = await startOwnNodes(provider, masking);
  return { nodes, signIn: provider.signIn, stop: () => Promise.all([stop(), provider.stop()]) };
}

async function bind(port, orAnyPort) {
  const server = createServer().listen(port, '127.0.0.1');
  try {
    await once(server, 'listening');
    return server;
  } catch (error) {
    if (orAnyPort) return bind(0);
    throw error;
  }
}

/**
 * `real` puts Arranger on OpenSearch in place of our own nodes and the provider. `masking` names
 * one of our own that hides small counts, and `portal` changes the portal's settings.
 */
export async function startShowcase({
  real = false,
  port = 0,
  orAnyPort = false,
  portal,
  masking,
} = {}) {
  const server = await bind(port, orAnyPort);
  const url = `http://127.0.0.1:${server.address().port}/`;
  // First, as it installs the packages that the rest import.
  const folder = mkdtempSync(join(tmpdir(), 'crosstally-portal-'));
  process.once('exit', () => rmSync(folder, { recursive: true, force: true }));
  await bundlePortal(folder, { switches: true });

  const network = await (real ? realNetwork() : ownNetwork(url, masking));
  const switches = await addSwitches(network.nodes);
  const content = {
    portal: { ...portalSettings, ...portal, signIn: network.signIn },
    network: {
      ...networkSettings,
      remoteNodes: switches.nodes.map((node) => ({ ...nodeSettings, ...node })),
    },
  };
  writeFileSync(join(folder, 'network.json'), JSON.stringify(content, null, 2));

  const { default: sirv } = await import('sirv');
  // The provider's pages borrow the font.
  const setHeaders = (response) => response.setHeader('Access-Control-Allow-Origin', '*');
  const files = sirv(folder, { dev: true, setHeaders });
  server.on('request', (request, response) =>
    (request.url.startsWith('/switches') ? switches.handle : files)(request, response),
  );

  async function stop() {
    server.close().closeAllConnections();
    await Promise.all([switches.stop(), network.stop()]);
  }
  return { url, proxies: switches.proxies, stop };
}
