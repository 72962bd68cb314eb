import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { mappingsOf, startNode, startOpenSearch } from '../servers/index.mjs';
import { countsOf, proxiedNetwork } from '../support/proxied-network.mjs';

/** A node's content, from the number of records of each sex. */
export const content = (counts, fields = { sex: 'keyword', site: 'keyword', age: 'integer' }) => ({
  mappings: mappingsOf(fields),
  records: Object.entries(counts).flatMap(([sex, length]) =>
    Array.from({ length }, (_, age) => ({ sex, site: 'lung', age })),
  ),
});

const opensearch = await startOpenSearch();
export const servers = await Promise.all(
  [content({ F: 2, M: 3, X: 5 }), content({ F: 1, M: 1 })].map((records) =>
    startNode({ ...records, opensearchUrl: opensearch.url }),
  ),
);
const running = [...servers];
after(() => Promise.all(running.map((server) => server.stop())).then(opensearch.stop));

/** Starts one more node, which lasts until the last test has ended. */
export async function startLastingNode(definition) {
  const node = await startNode({ ...definition, opensearchUrl: opensearch.url });
  running.push(node);
  return node;
}

export const { browser, tab, nodes, proxies, federate } = await proxiedNetwork(
  servers.map(({ graphqlUrl, documentType }, i) => {
    const nodeId = 'AB'[i];
    return { nodeId, displayName: nodeId, graphqlUrl, documentType };
  }),
  { loopbackNames: ['node.test', 'portal.test'] },
);
export const [a, b] = proxies;
export const bySex = { aggregations: ['sex'] };

/** A network whose nodes all list these headers. */
export const listing = (...headers) => ({ remoteNodes: nodes, remoteRequests: { headers } });

/** Declares a test once for XHR and once for the host's fetch. */
export function testBoth(name, body) {
  for (const transport of ['xhr', 'fetch'])
    test(`${name} (${transport})`, (t) => body(transport, t));
}

export function assertWhole({ total, complete, nodes }) {
  assert.deepEqual([total, complete, nodes.map(({ errors }) => errors)], [12, true, ['', '']]);
}

/** Asserts that a result of `bySex` holds A's counts alone, and says why B's are not in it. */
export function assertWithoutB(result, reason, message = /./, status = 'ERROR') {
  const node = result.nodes[1];
  assert.deepEqual([node.status, node.reason, node.hits], [status, reason, 0], node.errors);
  assert.match(node.errors, message);
  assert.deepEqual(
    [result.total, result.complete, result.aggregations.sex.exact],
    [10, false, false],
  );
  assert.equal(countsOf(result.aggregations.sex).join(' '), 'X,5 M,3 F,2');
}

/** Asserts that B's faulty reply fails it as too large, and that the next query is whole. */
export async function assertRefused(transport, fault, message) {
  const federation = await federate({ transport });
  await federation.fields();
  b.inject(fault, { on: 'count', times: 1 });
  const { total, nodes } = await federation.query();
  assert.deepEqual([total, nodes[1].status, nodes[1].reason], [10, 'ERROR', 'too_large']);
  assert.match(nodes[1].errors, message);
  assertWhole(await federation.query(bySex));
}

/** A fault that adds headers to the node's real reply. */
export const withHeaders = (headers) => async (request, forward) => {
  const reply = await forward();
  return { ...reply, headers: { ...reply.headers, ...headers } };
};
