// One node of each kind, each with records of its own.
import { createFederation } from '../../../dist/index.js';
import { createLocalIndex } from '../../../dist/local.js';
import { loadIndex, startArranger, startGuppy, startOpenSearch } from '../../servers/index.mjs';
import { startAppSearch } from './appsearch-server.mjs';
import { catalogue, types } from './catalogue.mjs';
import { couchbaseIndex } from './couchbase-stand-in.mjs';
import { serveJson } from './json-server.mjs';
import { memoryKind } from './memory-kind.mjs';

const allMatches = ['word', 'prefix', 'phrase', 'fuzzy'];

/** What each can do, by node id. */
export const kinds = {
  arranger: { facets: true, ids: true, numbers: true, matches: ['word', 'prefix'] },
  arranger3: { facets: true, ids: true, numbers: true, matches: ['word', 'prefix'] },
  opensearch: {
    facets: true,
    ids: true,
    numbers: true,
    matches: allMatches,
    scores: true,
    highlights: true,
  },
  couchbase: { facets: true, ids: true, matches: allMatches, scores: true, highlights: true },
  appsearch: { matches: ['word'], refusesFilters: true },
  javascript: { facets: true, matches: ['word'], scores: true },
  local: {
    facets: true,
    ids: true,
    numbers: true,
    matches: allMatches,
    scores: true,
    highlights: true,
  },
  // Guppy serves no booleans, dates or plain objects, and cannot tell text from a keyword.
  guppy: {
    facets: true,
    numbers: true,
    matches: [],
    refusesFilters: true,
    lacks: ['open', 'created', 'owner', 'body'],
  },
};

export const dataset = catalogue(Object.keys(kinds), 20);
const nodeOf = (id) => dataset.nodes.find(({ nodeId }) => nodeId === id);
for (const [id, { lacks = [] }] of Object.entries(kinds)) {
  const { records, mappings } = nodeOf(id);
  for (const holder of [mappings.properties, ...records]) {
    for (const name of lacks) delete holder[name];
  }
}
export const recordsOf = (id) => nodeOf(id).records;
export const datasetOf = (ids) => ({ ...dataset, nodes: ids.map(nodeOf) });

export async function startEveryKind() {
  const opensearch = await startOpenSearch();
  const load = (id) => loadIndex(opensearch.url, 'catalogue', { ...nodeOf(id), shards: 2 });
  const serve = async (id, version) =>
    startArranger({ opensearchUrl: opensearch.url, index: await load(id), version });
  const fts = couchbaseIndex('items_1', recordsOf('couchbase'), types);
  const servers = await Promise.all([
    serve('arranger', 'rc.1'),
    serve('arranger3', '3.0.4'),
    serveJson(({ url, body }) =>
      url === `/api/bucket/b/scope/s/index/items${body ? '/query' : ''}` ? fts(body) : [404, {}],
    ),
    startAppSearch({ items: recordsOf('appsearch') }, 8),
    startGuppy({
      opensearchUrl: opensearch.url,
      index: await load('guppy'),
      projectField: 'tenant',
      lists: ['tags'],
    }),
  ]);
  const [arranger, arranger3, couchbase, appsearch, guppy] = servers;
  const local = await createLocalIndex({ domain: { index: 'items', id: 'id', fields: types } });
  await local.load(recordsOf('local'));

  const entries = {
    arranger: { graphqlUrl: arranger.graphqlUrl, documentType: 'record' },
    arranger3: { graphqlUrl: arranger3.graphqlUrl, documentType: 'record' },
    opensearch: { kind: 'opensearch', url: opensearch.url, index: await load('opensearch') },
    couchbase: {
      kind: 'couchbase',
      url: couchbase.origin,
      bucket: 'b',
      scope: 's',
      index: 'items',
    },
    appsearch: {
      kind: 'appsearch',
      url: appsearch.origin,
      index: 'items',
      fields: types,
      pageSize: 8,
      notOperator: 'NEQ',
      textClause: { field: '_all', op: 'MATCH' },
    },
    guppy: { ...guppy.settings, idField: 'id' },
    javascript: { kind: 'memory' },
    local: { kind: 'local', index: 'items' },
  };

  const federations = [];
  async function federate(ids, settings = {}, options = {}) {
    const entry = (id) => ({
      nodeId: id,
      displayName: id,
      records: true,
      ...entries[id],
      ...settings,
    });
    const federation = await createFederation({
      network: { remoteNodes: ids.map(entry) },
      kinds: { memory: memoryKind(recordsOf) },
      local: ids.includes('local') ? local : undefined,
      ...options,
    });
    federations.push(federation);
    return federation;
  }

  async function stop() {
    for (const federation of federations) federation.close();
    local.close();
    await Promise.all(servers.map((server) => server.stop()));
    await opensearch.stop();
  }
  return { federate, stop };
}
