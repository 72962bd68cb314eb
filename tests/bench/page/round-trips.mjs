import { createFederation } from '/dist/index.js';
import { askHub, browsingRun, ranked } from './real-nodes.mjs';
import { assertSame, timed } from './timing.mjs';

const headers = { authorization: 'Bearer benchmark' };
const top = 10;
let federation;

/** Replaces the federation that the other functions ask. Its user is signed in. */
export async function open(network) {
  federation?.close();
  federation = await createFederation({ network, headers: () => headers });
}

export async function timeQuery(request) {
  const { ms, value } = await timed(() => federation.query(request));
  const isExact = Object.values(value.aggregations).every(({ exact }) => exact);
  if (!isExact) throw new Error(`Not exact: ${JSON.stringify(value.nodes)}`);
  return ms;
}

/** Sends requests as they were logged, all at once, and only reads the bytes of the replies. */
export async function timeBareFetch(requests) {
  const send = async ({ url, body }) => {
    const all = { ...headers, 'content-type': 'application/json' };
    await (await fetch(url, { method: 'POST', headers: all, body })).arrayBuffer();
  };
  return (await timed(() => Promise.all(requests.map(send)))).ms;
}

/** The 16 clicks that follow a first view, through the open federation and through the hub. */
export async function timeClicks(hubUrl, facets, seed) {
  const [first, ...clicks] = browsingRun(facets, seed);
  const aggregations = Object.fromEntries(facets.map((facet) => [facet, { top }]));
  const askers = {
    ours: async (filters) => (await federation.query({ filters, aggregations })).aggregations,
    hub: (filters) => askHub(hubUrl, facets, filters),
  };
  const leaders = ({ buckets }) =>
    ranked(buckets.filter(({ key }) => key !== '__missing__')).slice(0, top);
  const times = {};
  const seen = {};
  for (const [name, ask] of Object.entries(askers)) {
    await ask(first);
    const results = [];
    const { ms } = await timed(async () => {
      for (const filters of clicks) results.push(await ask(filters));
    });
    times[name] = ms;
    seen[name] = results.map((result) => facets.map((facet) => leaders(result[facet])));
  }
  assertSame(seen.ours, seen.hub, 'Browsing');
  return times;
}
