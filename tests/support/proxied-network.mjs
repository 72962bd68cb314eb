// A page in Chromium, and a fault proxy before each real node.
import assert from 'node:assert/strict';
import { after, afterEach } from 'node:test';
import { startFaultProxy } from '../servers/index.mjs';
import { startBrowser } from './browser.mjs';
import { federationIn } from './page-federation.mjs';

/** A proxy's logged requests of one kind: `count`, `discovery` or `preflight`. */
export const sent = (proxy, kind = 'count') => proxy.requests.filter((each) => each.kind === kind);

export const countsOf = ({ buckets }) => buckets.map(({ key, doc_count }) => [key, doc_count]);

/**
 * Call it at the top of a test file. After each test it closes the federations, clears the
 * proxies and checks that the page saw no uncaught error or policy violation.
 */
export async function proxiedNetwork(remoteNodes, browserOptions) {
  const browser = await startBrowser(browserOptions);
  const proxies = await Promise.all(remoteNodes.map((node) => startFaultProxy(node.graphqlUrl)));
  const nodes = remoteNodes.map((node, i) => ({ ...node, graphqlUrl: proxies[i].url }));
  const tab = await browser.openPage();
  const opened = [];

  afterEach(async () => {
    for (const federation of opened.splice(0)) await federation.close();
    for (const proxy of proxies) proxy.clear();
    assert.deepEqual(tab.errors.splice(0), []);
  });
  after(() => Promise.all([browser, ...proxies].map((server) => server.stop())));

  /** Beside `federationIn`'s options: `settings` to add to each node by id, and another `page`. */
  async function federate({ settings = {}, page = tab.page, ...options } = {}) {
    const network = nodes.map((node) => ({ ...node, ...settings[node.nodeId] }));
    const federation = await federationIn(page, { network, ...options });
    opened.push(federation);
    return federation;
  }
  return { browser, tab, nodes, proxies, federate };
}
