// Puts each node behind a proxy that the page can slow or fail.
import { faults, startFaultProxy } from '../../tests/servers/fault-proxy.mjs';

const modes = new Map([
  ['normal', undefined],
  ['slow', faults.delay(1500)],
  ['fail', faults.respond({ status: 503, body: 'Switched off for the demonstration.' })],
]);

export async function addSwitches(nodes) {
  const proxies = new Map();
  for (const node of nodes) proxies.set(node.nodeId, await startFaultProxy(node.graphqlUrl));
  const current = Object.fromEntries(nodes.map(({ nodeId }) => [nodeId, 'normal']));

  return {
    proxies,
    nodes: nodes.map((node) => ({ ...node, graphqlUrl: proxies.get(node.nodeId).url })),
    /** `PUT /switches/NODE/MODE` sets one, which no other origin can send. Answers with all. */
    handle(request, response) {
      const [, , nodeId, mode] = request.url.split('/');
      const proxy = proxies.get(nodeId);
      if (request.method === 'PUT' && proxy && modes.has(mode)) {
        proxy.clear();
        if (modes.get(mode)) proxy.inject(modes.get(mode));
        current[nodeId] = mode;
      }
      response.writeHead(200, { 'Content-Type': 'application/json' }).end(JSON.stringify(current));
    },
    stop: () => Promise.all([...proxies.values()].map((proxy) => proxy.stop())),
  };
}
