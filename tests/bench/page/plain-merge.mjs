// The peer: federated counts as one would write them by hand, with no checks of any kind.

export function fetchReplies(fetch, urls, names) {
  const selection = names.map((name) => `${name}{buckets{key doc_count}}`).join(' ');
  const query = `query($f:JSON){file{hits(filters:$f){total} aggregations(filters:$f){${selection}}}}`;
  const init = {
    method: 'POST',
    headers: { 'Content-Type': 'application/json' },
    body: JSON.stringify({ query, variables: { f: null } }),
  };
  return Promise.all(urls.map(async (url) => (await (await fetch(url, init)).json()).data.file));
}

const byCountThenKey = (a, b) => b.doc_count - a.doc_count || (a.key < b.key ? -1 : 1);

// The first bucket seen for a key becomes the merged one, which saves an object for each.
function mergeField(replies, name, nodeIds) {
  const merged = new Map();
  replies.forEach((reply, node) => {
    for (const bucket of reply.aggregations[name].buckets) {
      const seen = merged.get(bucket.key);
      if (nodeIds) (seen ? seen.byNode : (bucket.byNode = {}))[nodeIds[node]] = bucket.doc_count;
      if (seen) seen.doc_count += bucket.doc_count;
      else merged.set(bucket.key, bucket);
    }
  });
  return [...merged.values()].sort(byCountThenKey);
}

/** With `nodeIds`, each bucket also gets `byNode`. */
export async function plainMerge(fetch, urls, names, nodeIds) {
  const replies = await fetchReplies(fetch, urls, names);
  const aggregations = {};
  for (const name of names) aggregations[name] = { buckets: mergeField(replies, name, nodeIds) };
  return { total: replies.reduce((sum, reply) => sum + reply.hits.total, 0), aggregations };
}
