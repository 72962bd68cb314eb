// A whole network for a dataset: OpenSearch, an Arranger server a node, and Arranger's own hub.
import { startArranger } from './arranger.mjs';
import { loadDataset } from './indices.mjs';
import { startOpenSearch } from './opensearch.mjs';

const sharedSetting = 'CROSSTALLY_SHARED_NODES';
const keyOf = (opensearchUrl, index, { version, production }) =>
  JSON.stringify([opensearchUrl, index, version, production]);

function describeNode({ nodeId, name, fieldMap, valueMap }, { documentType, graphqlUrl }) {
  return {
    nodeId,
    displayName: name,
    documentType,
    graphqlUrl,
    ...(fieldMap && { fieldMap }),
    ...(valueMap && { valueMap }),
  };
}

/** Starts a dataset's nodes. `hub: false` saves time where Arranger's federation is not needed. */
export async function startNetwork(dataset, { hub = true, opensearchUrl } = {}) {
  const opensearch = opensearchUrl ? undefined : await startOpenSearch();
  opensearchUrl ??= opensearch.url;
  const { nodes, documentType } = dataset;
  const starting = [];

  function serve(options) {
    starting.push(startArranger({ opensearchUrl, documentType, ...options }));
    return starting.at(-1);
  }

  async function stop() {
    const servers = await Promise.allSettled(starting);
    await Promise.all(servers.map(({ value }) => value?.stop()));
    await opensearch?.stop();
  }

  async function startHub(indices, servers) {
    const remoteNodes = await Promise.all(
      nodes.map(async ({ nodeId, name, production }, i) => {
        // The hub needs introspection, so it reads a production node's index through a twin.
        const { graphqlUrl } = await (production ? serve({ index: indices[nodeId] }) : servers[i]);
        return { displayName: name, documentType, graphqlUrl };
      }),
    );
    return serve({ index: indices[nodes[0].nodeId], network: { remoteNodes } });
  }

  try {
    const indices = await loadDataset(opensearchUrl, dataset);
    const shared = JSON.parse(process.env[sharedSetting] ?? '{}');
    const servers = nodes.map((node) => {
      const { nodeId, version, production } = node;
      const graphqlUrl = shared[keyOf(opensearchUrl, indices[nodeId], node)];
      return graphqlUrl
        ? { documentType, graphqlUrl }
        : serve({ index: indices[nodeId], version, production });
    });
    const [hubServer, ...ready] = await Promise.all([
      hub ? startHub(indices, servers) : undefined,
      ...servers,
    ]);
    return {
      dataset,
      network: { remoteNodes: nodes.map((node, i) => describeNode(node, ready[i])) },
      hubUrl: hubServer?.graphqlUrl,
      records: Object.fromEntries(nodes.map((node) => [node.nodeId, node.records])),
      opensearchUrl,
      indices,
      stop,
    };
  } catch (error) {
    await stop();
    throw error;
  }
}

/**
 * Starts the datasets' nodes, which `startNetwork` then reuses here and in child processes. They are
 * read-only, and slow to start. Resolves to a function that stops them.
 */
export async function shareNetworks(opensearchUrl, datasets) {
  const started = await Promise.all(
    datasets.map((dataset) => startNetwork(dataset, { hub: false, opensearchUrl })),
  );
  const urls = started.flatMap(({ dataset, indices, network }) =>
    dataset.nodes.map((node, i) => [
      keyOf(opensearchUrl, indices[node.nodeId], node),
      network.remoteNodes[i].graphqlUrl,
    ]),
  );
  process.env[sharedSetting] = JSON.stringify(Object.fromEntries(urls));
  return () => Promise.all(started.map(({ stop }) => stop()));
}
