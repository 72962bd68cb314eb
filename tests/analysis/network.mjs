// One node for each pair of a kind and a shape of records, on real servers.
import { after } from 'node:test';
import { createFederation } from '../../dist/index.js';
import { createLocalIndex } from '../../dist/local.js';
import { drawDonors, entities, shapes } from '../servers/datasets/specimens.mjs';
import { loadIndex, startArranger, startOpenSearch } from '../servers/index.mjs';

const opensearch = await startOpenSearch();
const running = [];
after(async () => {
  await Promise.all(running.map((stop) => stop()));
  await opensearch.stop();
});

const connectors = {
  async opensearch(node) {
    const index = await loadIndex(opensearch.url, 'analysis', node);
    return { settings: { kind: 'opensearch', url: opensearch.url, index } };
  },
  async arranger(node) {
    const index = await loadIndex(opensearch.url, 'analysis', node);
    const server = await startArranger({ opensearchUrl: opensearch.url, index });
    running.push(server.stop);
    return { settings: { graphqlUrl: server.graphqlUrl, documentType: server.documentType } };
  },
  async local({ nodeId, records }) {
    const index = await createLocalIndex({ domain: { index: nodeId } });
    await index.load(records);
    running.push(() => index.close());
    return { settings: { kind: 'local', index: nodeId, records: false }, index };
  },
};

/** Any records, as a node of that kind. */
export async function connect(kind, node) {
  return { shards: 2, ...node, ...(await connectors[kind]({ shards: 2, ...node })) };
}

const started = new Map();

/** `name` is a kind and a shape, such as "arranger-flat". */
function nodeNamed(name) {
  const [kind, shape] = name.split('-');
  const seed = [...name].reduce((sum, letter) => sum + letter.charCodeAt(0), 0);
  if (!started.has(name)) {
    started.set(name, connect(kind, { nodeId: name, ...shapes[shape](drawDonors(seed, 90)) }));
  }
  return started.get(name);
}

/** A federation of named or connected nodes, its dataset, and the texts that crossed the network. */
export async function federate(t, wanted, settingsOfAll = {}) {
  const nodes = await Promise.all(wanted.map((n) => (typeof n === 'string' ? nodeNamed(n) : n)));
  const traffic = [];
  const federation = await createFederation({
    network: {
      entities,
      remoteNodes: nodes.map(({ nodeId, settings, fieldMap, documents }) => ({
        displayName: nodeId,
        ...settings,
        fieldMap,
        documents,
        ...settingsOfAll,
      })),
    },
    local: nodes.flatMap(({ index }) => index ?? []),
    timeoutMs: 120_000,
    async fetch(url, init) {
      const response = await fetch(url, init);
      traffic.push({ request: init.body ?? url, reply: await response.clone().text() });
      return response;
    },
  });
  t.after(() => federation.close());
  return { federation, traffic, dataset: { entities, nodes } };
}
