import { createFederation } from '/dist/index.js';
import { describeIndex } from '../../support/describe-index.mjs';
import { createRandom } from '../../support/random.mjs';
import { storedReplies, sumOf } from './stored-replies.mjs';
import { assertExact, assertSame, race } from './timing.mjs';

const encode = (json) => new TextEncoder().encode(JSON.stringify(json));
const _shards = { total: 1, successful: 1, skipped: 0, failed: 0 };

/** Races a federation against `plain`, which gets the parsed replies. Both read them from memory. */
async function compare(replies, settings, ours, plain) {
  const urls = replies.map((_, i) => `https://node-${String(i).padStart(3, '0')}.invalid`);
  async function fetch(url) {
    if (/_field_caps|filter_path/.test(url))
      return Response.json(describeIndex(settings.fields, url));
    // Couchbase's discovery. An alias has no mapping, so the declared fields stand.
    if (url.endsWith('/index/i')) return Response.json({ indexDef: {} });
    return new Response(replies[parseInt(url.split('-')[1], 10)]);
  }
  const network = urls.map((url) => ({ displayName: url, url, index: 'i', ...settings }));
  const federation = await createFederation({ network, fetch, cache: false });
  const contenders = {
    ours: () => ours(federation),
    plain: async () =>
      plain(await Promise.all(urls.map(async (url) => (await fetch(url)).json())), urls),
  };
  assertSame(await contenders.ours(), await contenders.plain(), 'Plain JavaScript');
  const result = await race(contenders, { budgetMs: 3000 });
  federation.close();
  return { ...result, bytes: replies.reduce((sum, reply) => sum + reply.length, 0) };
}

/** Each node answers with `size` hits in order, and the page is the last `first` of as many. */
export function timeHits({ nodes, size, first }) {
  const { int, pick } = createRandom(1);
  const hit = (price) => ({
    _index: 'items',
    _id: `item-${int(0, 1e9)}`,
    _score: null,
    _source: {
      title: `${pick(['Red', 'Old', 'Fine'])} item ${int(0, 1e6)}`,
      status: pick(['open', 'sold']),
      price,
    },
    sort: [price],
  });
  const replies = Array.from({ length: nodes }, () => {
    let price = 0;
    const hits = Array.from({ length: size }, () => hit((price += int(1, 999))));
    for (const each of hits) each.sort.push(each._id);
    return encode({ _shards, hits: { total: { value: size, relation: 'eq' }, hits } });
  });
  const fields = { price: 'long', status: 'keyword', title: 'text' };
  const request = { orderBy: [{ field: 'price' }], offset: size - first, first };
  return compare(
    replies,
    { kind: 'opensearch', records: true, fields },
    async (federation) =>
      (await federation.search(request)).hits.map(({ nodeId, id }) => nodeId + id),
    (parsed, urls) => {
      parsed.forEach((reply, node) => reply.hits.hits.forEach((each) => (each.node = node)));
      return parsed
        .flatMap((reply) => reply.hits.hits)
        .sort((a, b) => a.sort[0] - b.sort[0] || a.node - b.node)
        .slice(size - first, size)
        .map(({ node, _id }) => urls[node] + _id);
    },
  );
}

// How each kind writes a reply from lists of buckets, and how plain JavaScript finds them again.
const formats = {
  opensearch: {
    write(lists) {
      const entries = lists.flatMap((buckets, i) => [
        [`p${i + 1}`, { doc_count_error_upper_bound: 0, sum_other_doc_count: 0, buckets }],
        [`m${i + 1}`, { doc_count: 0 }],
      ]);
      return {
        _shards,
        hits: { total: { value: sumOf(lists[0]) } },
        aggregations: Object.fromEntries(entries),
      };
    },
    read: (reply, i) => reply.aggregations[`p${i + 1}`].buckets,
    names: ['key', 'doc_count'],
  },
  couchbase: {
    write(lists) {
      const facet = (buckets) => ({
        total: sumOf(buckets),
        missing: 0,
        other: 0,
        terms: buckets.map(({ key, doc_count }) => ({ term: key, count: doc_count })),
      });
      const facets = Object.fromEntries(lists.map((buckets, i) => [i + 1, facet(buckets)]));
      return {
        status: { total: 1, failed: 0, successful: 1 },
        total_hits: sumOf(lists[0]),
        facets,
      };
    },
    read: (reply, i) => reply.facets[i + 1].terms,
    names: ['term', 'count'],
  },
};

export function timeBuckets({ kind, ...shape }) {
  const {
    write,
    read,
    names: [key, count],
  } = formats[kind];
  const { names, replies } = storedReplies(shape);
  const listsOf = (bytes) =>
    Object.values(JSON.parse(new TextDecoder().decode(bytes)).data.file.aggregations).map(
      ({ buckets }) => buckets,
    );
  // Enough to tell a wrong merge, at no cost to either side.
  const digest = (buckets, keyName, countName) =>
    [buckets[0], buckets.at(-1)].map((bucket) => [
      buckets.length,
      bucket[keyName],
      bucket[countName],
    ]);

  function plainMerge(parsed, i) {
    const merged = new Map();
    for (const reply of parsed) {
      for (const bucket of read(reply, i)) {
        const seen = merged.get(bucket[key]);
        if (seen) seen[count] += bucket[count];
        else merged.set(bucket[key], bucket);
      }
    }
    return [...merged.values()].sort((a, b) => b[count] - a[count] || (a[key] < b[key] ? -1 : 1));
  }
  return compare(
    replies.map((bytes) => encode(write(listsOf(bytes)))),
    { kind, fields: Object.fromEntries(names.map((name) => [name, 'keyword'])) },
    async (federation) =>
      Object.values(assertExact(await federation.query({ aggregations: names })).aggregations).map(
        ({ buckets }) => digest(buckets, 'key', 'doc_count'),
      ),
    (parsed) => names.map((_, i) => digest(plainMerge(parsed, i), key, count)),
  );
}
