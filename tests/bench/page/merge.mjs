import { createFederation } from '/dist/index.js';
import { fetchReplies, plainMerge } from './plain-merge.mjs';
import { networkOf, storedReplies } from './stored-replies.mjs';
import { assertExact, assertSame, median, race, timed } from './timing.mjs';

const bucketsOf = ({ aggregations }) => Object.values(aggregations).map(({ buckets }) => buckets);
const sorted = (buckets) => buckets.map(({ key, doc_count }) => `${key} ${doc_count}`).sort();

async function timeArranger(fetch, urls, names, expected) {
  const { resolveAggregation } = await import('/peers/arranger-merge.js');
  const runs = [];
  for (let run = 0; run < 3; run++) {
    const { ms, value } = await timed(async () => {
      const replies = await fetchReplies(fetch, urls, names);
      return names.map((name) =>
        resolveAggregation(replies.map((reply) => reply.aggregations[name])),
      );
    });
    assertSame(
      value.map(({ buckets }) => sorted(buckets)),
      expected.map(sorted),
      "Arranger's merge",
    );
    runs.push(ms);
  }
  return median(runs);
}

/** Replies come from memory through the `fetch` option or, given `urls`, by the default transport. */
export async function timeMerge({
  byNode = false,
  arranger = false,
  urls: served,
  budgetMs,
  ...shape
}) {
  const { names, replies } = storedReplies(shape);
  const urls = served ?? replies.map((_, i) => `https://node-${i}.invalid/graphql`);
  const byUrl = new Map(urls.map((url, i) => [url, replies[i]]));
  const stored = async (url) => new Response(byUrl.get(url));
  const fetch = served ? (url, init) => globalThis.fetch(url, init) : stored;

  const federation = await createFederation({
    network: networkOf(urls, names),
    cache: false,
    ...(!served && { fetch }),
  });
  const aggregations = Object.fromEntries(names.map((name) => [name, byNode ? { byNode } : {}]));
  const nodeIds = byNode ? federation.nodes.map(({ nodeId }) => nodeId) : undefined;
  const contenders = {
    ours: () => federation.query({ aggregations }),
    plain: () => plainMerge(fetch, urls, names, nodeIds),
  };

  const before = federation.usage().memoryBytes;
  const first = await contenders.ours();
  if (!first.complete) throw new Error(first.nodes.map(({ errors }) => errors).join(' '));
  assertExact(first);
  assertSame(bucketsOf(first), bucketsOf(await contenders.plain()), 'Plain JavaScript');
  const result = await race(contenders, { budgetMs });
  result.grownBytes = federation.usage().memoryBytes - before;
  result.bytes = replies.reduce((sum, reply) => sum + reply.length, 0);
  federation.close();
  if (arranger) result.arranger = await timeArranger(fetch, urls, names, bucketsOf(first));
  return result;
}
