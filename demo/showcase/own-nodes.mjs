// Nodes that speak Arranger's GraphQL over HTTP, each as `crosstally serve` makes one.
import { createHandler, loadNode } from '../../dist/cli/served-node.js';
import { listen } from '../../tests/support/loopback.mjs';
import { strikeRegions } from './birdstrikes.mjs';

export const documentType = 'strike';

/** The data are all public; one node holds some back so that signing in has something to show. */
export const isForMembers = (nodeId, record) =>
  nodeId === 'south' && record.aircraft.operator === 'MILITARY';

/** By default the node gives its records. With `{ records: false }` it masks its counts. */
export const nodeOf = (fields, records, options) =>
  loadNode(records, { domain: { fields }, documentType, records: true, person: false, ...options });

/** `nodeFor(request)` gives nothing if the request's token is bad. */
export const serveGraphql = (nodeFor) =>
  listen(createHandler(nodeFor, { origins: ['*'], requestsPerMinute: Infinity }));

/** The node with the id `masking` gives only counts, and hides those under 5. */
export async function startOwnNodes(provider, masking) {
  const servers = [];
  const nodes = [];
  for (const { nodeId, name, fields, records } of await strikeRegions()) {
    const open = records.filter((record) => !isForMembers(nodeId, record));
    const hasMore = open.length < records.length;
    const rules = nodeId === masking ? { records: false, below: 5, roundTo: 1 } : {};
    const forAnyone = await nodeOf(fields, open, rules);
    const forMembers = hasMore ? await nodeOf(fields, records, rules) : forAnyone;
    const server = await serveGraphql(async ({ headers: { authorization } }) =>
      authorization ? (await provider.accepts(authorization)) && forMembers : forAnyone,
    );
    servers.push(server);
    nodes.push({
      nodeId,
      displayName: name,
      documentType,
      graphqlUrl: `${server.origin}/graphql`,
      records: nodeId !== masking,
      ...(hasMore && { requests: { headers: ['Authorization'] } }),
    });
  }
  return { nodes, stop: () => Promise.all(servers.map((server) => server.stop())) };
}
