// Real Arranger servers, each in a process of its own.
import { startChild } from './child.mjs';
import { dropIndex, ensureIndex, loadScratchIndex } from './indices.mjs';
import { startOpenSearch } from './opensearch.mjs';
import { installServerPackages } from './packages.mjs';

/** Posts a GraphQL request and resolves to the reply's body. */
export async function graphql(url, query, variables) {
  const response = await fetch(url, {
    method: 'POST',
    headers: { 'Content-Type': 'application/json' },
    body: JSON.stringify({ query, variables }),
  });
  return response.json();
}

/**
 * Serves an existing index. `version` is `rc.1`, `3.0.4` or `2.19.4`, `production` turns
 * introspection off, and `network` makes the server a federating hub. `configs` adds to rc.1's.
 * `userFilters` gives the server-side SQON for each Authorization header, and as `nobody` the one
 * for a call without a known user.
 */
export async function startArranger({
  opensearchUrl,
  index,
  documentType = 'record',
  version = 'rc.1',
  production = false,
  network,
  configs,
  userFilters,
  port = 0,
}) {
  await installServerPackages();
  if (version === '2.19.4') await installServerPackages('arranger-2');
  // Servers that start together would otherwise race to create this index.
  await ensureIndex(opensearchUrl, 'arranger-sets');
  const server = await startChild(
    `Arranger ${version}`,
    new URL('processes/arranger.mjs', import.meta.url),
    { esHost: opensearchUrl, index, documentType, version, network, configs, userFilters, port },
    { NODE_ENV: production ? 'production' : 'development' },
  );
  const graphqlUrl = `http://127.0.0.1:${server.port}/graphql`;

  // A server whose schema failed to build still listens.
  const reply = await graphql(graphqlUrl, `{${documentType}{hits{total}}}`).catch(String);
  if (!reply.data || reply.errors) {
    await server.stop();
    throw new Error(`Arranger ${version} cannot serve ${index}: ${JSON.stringify(reply)}`);
  }
  return { graphqlUrl, documentType, port: server.port, stop: server.stop };
}

/** One node on a scratch index of any records. Other options are those of `startArranger`. */
export async function startNode({ records, mappings, shards, ...options }) {
  const opensearch = options.opensearchUrl ? undefined : await startOpenSearch();
  const opensearchUrl = options.opensearchUrl ?? opensearch.url;
  let index, server;

  async function stopServing() {
    await server?.stop();
    if (index) await dropIndex(opensearchUrl, index);
    index = undefined;
  }

  async function stop() {
    await stopServing();
    await opensearch?.stop();
  }

  /** Restarts the node at the same URL with other records and mappings. */
  async function replace(content) {
    await stopServing();
    index = await loadScratchIndex(opensearchUrl, content);
    server = await startArranger({ ...options, opensearchUrl, index, port: server?.port });
  }

  try {
    await replace({ records, mappings, shards });
  } catch (error) {
    await stop();
    throw error;
  }
  return {
    graphqlUrl: server.graphqlUrl,
    documentType: server.documentType,
    opensearchUrl,
    get index() {
      return index;
    },
    replace,
    stop,
  };
}
