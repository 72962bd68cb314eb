// Real Arranger servers on indices of a test's own, and a federation of them in Node.
import { after } from 'node:test';
import { createFederation } from '../../../dist/index.js';
import {
  dropIndex,
  loadScratchIndex,
  mappingsOf,
  startArranger,
  startOpenSearch,
} from '../../servers/index.mjs';

const opensearch = await startOpenSearch();
const cleanups = [];
after(async () => {
  for (const cleanup of cleanups.reverse()) await cleanup();
  await opensearch.stop();
});

/** Resolves to the name of a new index. `fields` is as for `mappingsOf`. */
export async function indexOf(fields, records, settings) {
  const mappings = mappingsOf(fields);
  const index = await loadScratchIndex(opensearch.url, { records, mappings, settings });
  cleanups.push(() => dropIndex(opensearch.url, index));
  return index;
}

/** Arranger takes its fields from one index behind an alias: the one that has it when it starts. */
export async function serveAlias([first, ...others], options) {
  const alias = `alias-of-${first}`;
  const add = (index) => fetch(`${opensearch.url}/${index}/_alias/${alias}`, { method: 'PUT' });
  await add(first);
  const node = await serve(alias, options);
  for (const index of others) await add(index);
  return node;
}

/** Resolves to a node's entry in network.json. `options` are those of `startArranger`. */
export async function serve(index, options) {
  const { graphqlUrl, documentType, stop } = await startArranger({
    opensearchUrl: opensearch.url,
    index,
    ...options,
  });
  cleanups.push(stop);
  return { displayName: 'Node', graphqlUrl, documentType };
}

/**
 * The federation lists the bodies of its `requests` and `replies`. `user` is an Authorization header,
 * and other options go into network.json.
 */
export async function federate(nodes, { user, ...network } = {}) {
  const requests = [];
  const replies = [];
  const federation = await createFederation({
    network: {
      ...network,
      remoteNodes: [nodes].flat(),
      ...(user && { remoteRequests: { headers: ['Authorization'] } }),
    },
    ...(user && { headers: () => ({ Authorization: user }) }),
    timeoutMs: 120_000,
    fetch: async (url, init) => {
      requests.push(init.body);
      const response = await fetch(url, init);
      replies.push(await response.clone().text());
      return response;
    },
  });
  cleanups.push(() => federation.close());
  return {
    requests,
    replies,
    query: (request) => federation.query(request),
    search: (request) => federation.search(request),
  };
}

/** An aggregation's counts, by key. */
export const countsByKey = ({ buckets }) =>
  Object.fromEntries(buckets.map(({ key, doc_count }) => [key, doc_count]));

export const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));

/** Resolves to every hit of a search, page by page. */
export async function allHits(federation, request) {
  const hits = [];
  for (let after, more = true; more;) {
    const page = await federation.search({ ...request, after });
    hits.push(...page.hits);
    ({ endCursor: after, hasNextPage: more } = page.pageInfo);
  }
  return hits;
}
