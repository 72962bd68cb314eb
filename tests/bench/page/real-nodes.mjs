import { createFederation, toggleBucket } from '/dist/index.js';
import { createRandom } from '../../support/random.mjs';
import { assertSame, median, race, timed } from './timing.mjs';

/** Arranger's own federated search, through its server. */
export async function askHub(hubUrl, names, filters) {
  const selection = names.map((name) => `${name}{bucket_count buckets{key doc_count}}`).join(' ');
  const query = `query($filters:JSONObject){network(filters:$filters){aggregations{${selection}}}}`;
  const response = await fetch(hubUrl, {
    method: 'POST',
    headers: { 'Content-Type': 'application/json' },
    body: JSON.stringify({ query, variables: { filters } }),
  });
  const { data, errors } = await response.json();
  if (errors) throw new Error(errors[0].message);
  return data.network.aggregations;
}

export const ranked = (buckets) =>
  buckets.toSorted((a, b) => b.doc_count - a.doc_count || (a.key < b.key ? -1 : 1));

/** Counts the bytes and rounds of one query. A round starts when no request is in flight. */
async function traffic(network, request) {
  const seen = { bytes: 0, rounds: 0 };
  let inFlight = 0;
  const federation = await createFederation({
    network,
    async fetch(url, init) {
      if (inFlight++ === 0) seen.rounds++;
      const body = await (await fetch(url, init)).arrayBuffer();
      seen.bytes += body.byteLength;
      inFlight--;
      return new Response(body);
    },
  });
  await federation.fields();
  Object.assign(seen, { bytes: 0, rounds: 0 });
  await federation.query(request);
  federation.close();
  return seen;
}

/** Servers in use have long since compiled their hot code; new ones have not. */
export async function warmUp({ network, hubUrl }, facets) {
  const federation = await createFederation({ network, cache: false });
  for (let age = 0; age < 250; age++) {
    // No timed query has this filter, so none is put in a server's cache.
    const filters = {
      op: 'and',
      content: [{ op: 'lt', content: { fieldName: 'age', value: age + 1 } }],
    };
    await federation.query({ filters, aggregations: { gene: { top: 10 } } });
    if (age % 5 === 0) await askHub(hubUrl, facets, filters);
  }
  federation.close();
}

export async function timeTop({ network, hubUrl }, field) {
  const federation = await createFederation({ network, cache: false });
  const requests = {
    top: { aggregations: { [field]: { top: 10 } } },
    full: { aggregations: [field] },
  };
  const ask = async (name) => (await federation.query(requests[name])).aggregations[field];
  const times = await race({ top: () => ask('top'), full: () => ask('full') }, { leastRounds: 15 });

  const hub = await timed(() => askHub(hubUrl, [field], null));
  const { buckets, exact } = await ask('top');
  assertSame([buckets, exact], [ranked(hub.value[field].buckets).slice(0, 10), true], 'Top 10');
  federation.close();
  return {
    top: { ms: times.top, ...(await traffic(network, requests.top)) },
    full: { ms: times.full, ...(await traffic(network, requests.full)) },
    hubMs: hub.ms,
  };
}

/** A first view and 16 clicks, of which every third unticks the one before. */
export function browsingRun(facets, seed) {
  const { int } = createRandom(seed);
  const unused = [...facets];
  const states = [null];
  for (let click = 1; click <= 16; click++) {
    if (click % 3 === 0) {
      states.push(states.at(-2));
      continue;
    }
    // Mostly a new facet; sometimes a second value of the last one.
    const again = click % 4 === 0 && states.at(-1)?.content.at(-1).content.fieldName;
    const [facet] = again ? [again] : unused.splice(int(0, unused.length - 1), 1);
    states.push(toggleBucket(states.at(-1), facet, `${facet}_${again ? 2 : 1}`));
  }
  return states;
}

export async function timeBrowsing({ network, hubUrl }, facets) {
  const runs = { ours: [], hub: [] };
  for (let seed = 1; seed <= 9; seed++) {
    const states = browsingRun(facets, seed);
    const federation = await createFederation({ network });
    await federation.fields();
    const askers = {
      ours: async (filters) =>
        (await federation.query({ filters, aggregations: facets })).aggregations,
      hub: (filters) => askHub(hubUrl, facets, filters),
    };
    const seen = {};
    for (const name of seed % 2 ? ['ours', 'hub'] : ['hub', 'ours']) {
      const results = [];
      const { ms } = await timed(async () => {
        for (const filters of states) results.push(await askers[name](filters));
      });
      runs[name].push(ms);
      seen[name] = results.map((result) => facets.map((facet) => ranked(result[facet].buckets)));
    }
    assertSame(seen.ours, seen.hub, 'Browsing');
    federation.close();
  }
  return { ours: median(runs.ours.slice(2)), hub: median(runs.hub.slice(2)) };
}

/** From the last byte of the fastest reply, as the browser timed it, to the first counts. */
export async function timeFirstCounts(network, facets) {
  const federation = await createFederation({ network, cache: false });
  await federation.fields();
  const lags = [];
  for (let run = 0; run < 7; run++) {
    performance.clearResourceTimings();
    let shownAt;
    const onUpdate = ({ total }) => total > 0 && (shownAt ??= performance.now());
    await federation.query({ aggregations: facets }, { onUpdate });
    const ends = performance.getEntriesByType('resource').map(({ responseEnd }) => responseEnd);
    lags.push(shownAt - Math.min(...ends));
  }
  federation.close();
  return { median: median(lags), worst: Math.max(...lags) };
}
