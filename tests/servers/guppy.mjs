// Real Guppy servers, each with a stand-in for Arborist, the service that says who may read what.
import { listen } from '../support/loopback.mjs';
import { startChild } from './child.mjs';
import { loadIndex } from './indices.mjs';
import { installServerPackages } from './packages.mjs';

function startArborist(readable) {
  return listen((request, response) => {
    const token = request.headers.authorization?.replace(/^bearer /i, '') ?? 'guest';
    const grants = (readable[token] ?? []).map((path) => [
      path,
      [{ service: '*', method: 'read' }],
    ]);
    response.setHeader('Content-Type', 'application/json');
    response.end(JSON.stringify(Object.fromEntries(grants)));
  });
}

/**
 * Serves an existing index as the type `subject`. `readable` gives the values of `projectField`
 * that each token may read, and as `guest` those for none. `lists` are the fields that hold lists.
 * `isPerIndex` sets the tier on the index and not on the site. `config` adds to Guppy's own.
 */
export async function startGuppy({
  opensearchUrl,
  index,
  tier = 'libre',
  limit = 5,
  isPerIndex = false,
  projectField = 'project',
  readable = {},
  lists = [],
  config,
}) {
  await installServerPackages('guppy');
  const arborist = await startArborist(readable);
  const settings = {
    indices: [{ index, type: 'subject', ...(isPerIndex && { tier_access_level: tier }) }],
    config_index: await loadIndex(opensearchUrl, 'guppy-lists', {
      records: [{ id: index, array: lists }],
    }),
    auth_filter_field: projectField,
    log_level: 'ERROR',
    ...config,
  };
  const server = await startChild(
    'Guppy',
    new URL('processes/guppy.mjs', import.meta.url),
    { config: settings },
    {
      GEN3_ES_ENDPOINT: opensearchUrl,
      GEN3_ARBORIST_ENDPOINT: arborist.origin,
      TIER_ACCESS_LEVEL: tier,
      TIER_ACCESS_LIMIT: String(limit),
    },
  ).catch(async (error) => {
    await arborist.stop();
    throw error;
  });
  const url = `http://127.0.0.1:${server.port}/graphql`;
  return {
    url,
    settings: { kind: 'guppy', url, index: 'subject' },
    stop: () => Promise.all([server.stop(), arborist.stop()]),
  };
}
