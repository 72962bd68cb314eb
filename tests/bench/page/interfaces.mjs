import { searchFts } from '/dist/couchbase.js';
import { createFederation } from '/dist/index.js';
import { createSearchClient } from '/dist/instantsearch.js';
import { createArrangerFetcher } from '/peers/graphql.js';
import { race } from './timing.mjs';

async function counted(federation, aggregations, request) {
  const { complete, nodes } = await federation.query({ aggregations, ...request });
  if (!complete) throw new Error(nodes.map(({ errors }) => errors).join(' '));
}

const each = (names, options) => Object.fromEntries(names.map((name) => [name, options]));

const has = (fieldName, value) => ({
  op: 'has',
  content: { op: 'in', content: { fieldName, value: [value] } },
});

const buckets = 'buckets{key doc_count}';
const inGraphql = (name) => name.replaceAll('.', '__');

function byGraphql(federation, query) {
  const fetcher = createArrangerFetcher(federation);
  return async () => {
    const { errors } = await fetcher({ body: { query } });
    if (errors) throw new Error(errors[0].message);
  };
}

/** Each takes a federation and gives the call to time. */
const entries = ({ facets, few, many, number, date, size }) => ({
  '`fields`': (federation) => () => (federation.clearCache(), federation.fields()),
  '`query`, 12 facets': (federation) => () => counted(federation, facets),
  '`query`, 12 facets `byNode`': (federation) => () =>
    counted(federation, each(facets, { byNode: true })),
  '`top`': (federation) => () => counted(federation, { [many]: { top: 10 } }),
  '`contains`': (federation) => () => counted(federation, { [many]: { top: 10, contains: 'e1' } }),
  '`cardinality`': (federation) => () =>
    counted(federation, { [many]: { top: 1, cardinality: true } }),
  '`stats`': (federation) => () => counted(federation, { [number]: { stats: true } }),
  '`histogram`': (federation) => () =>
    counted(federation, { [date ?? number]: { histogram: true } }),
  '`ranges`': (federation) => () =>
    counted(federation, { [number]: { ranges: [{ to: 50 }, { from: 50, to: 90 }, { from: 90 }] } }),
  '`search`': (federation) => () =>
    federation.search({ orderBy: [{ field: number }], fields: facets.slice(0, 4), first: size }),
  'A cross-table': (federation) => () =>
    counted(federation, { [few[0]]: { aggregations: [few[1]] } }),
  Quartiles: (federation) => () => counted(federation, { [number]: { percentiles: [25, 50, 75] } }),
  'Entities by value': (federation) => () => counted(federation, [few[0]], { count: 'unit' }),
  'Entities with `has`': (federation) => async () => {
    const { buckets } = (await federation.query({ aggregations: [few[0]] })).aggregations[few[0]];
    const content = buckets.slice(0, 2).map(({ key }) => has(few[0], key));
    await counted(federation, [], { count: 'unit', filters: { op: 'and', content } });
  },
  'GraphQL, 12 facets': (federation) => {
    const selection = facets.map((name) => `${inGraphql(name)}{${buckets}}`);
    return byGraphql(federation, `{network{aggregations{${selection}}}}`);
  },
  'GraphQL, a cross-table': (federation) => {
    const [rows, columns] = few.map(inGraphql);
    const table = `${rows}{buckets(aggregations:{${columns}:{}}){key aggregations}}`;
    return byGraphql(federation, `{network{aggregations{${table}}}}`);
  },
  'GraphQL, quartiles': (federation) => {
    const quartiles = `${number}{percentiles(percents:[25,50,75]){value}}`;
    return byGraphql(federation, `{network{aggregations{${quartiles}}}}`);
  },
  'GraphQL, entities by value': (federation) =>
    byGraphql(
      federation,
      `{network(count:"unit"){aggregations{${inGraphql(few[0])}{${buckets}}}}}`,
    ),
  InstantSearch: (federation) => {
    const client = createSearchClient(federation);
    const params = { facets, hitsPerPage: 20, attributesToRetrieve: facets.slice(0, 4) };
    return () => client.search([{ indexName: 'records', params }]);
  },
});

/** The peer: the very requests that the call makes, round by round, parsed and then dropped. */
async function bareRequests(network, prepare) {
  const rounds = [];
  let inFlight = 0;
  const federation = await createFederation({
    network,
    cache: false,
    async fetch(url, { method, headers, body }) {
      if (inFlight++ === 0) rounds.push([]);
      rounds.at(-1).push([url, { method, headers, body }]);
      const reply = await (await fetch(url, { method, headers, body })).arrayBuffer();
      inFlight--;
      return new Response(reply);
    },
  });
  const call = prepare(federation);
  await call();
  rounds.length = 0;
  await call();
  federation.close();
  return async () => {
    for (const round of rounds)
      await Promise.all(round.map(async (sent) => (await fetch(...sent)).json()));
  };
}

async function time(network, prepare) {
  const federation = await createFederation({ network, cache: false });
  const contenders = { ours: prepare(federation), bare: await bareRequests(network, prepare) };
  const result = await race(contenders, { budgetMs: 900, leastRounds: 6 });
  federation.close();
  return result;
}

export async function timeEntries(network, names) {
  const results = [];
  for (const [name, prepare] of Object.entries(entries(names)))
    results.push([name, await time(network, prepare)]);
  return results;
}

export const timeFts = (network, size) =>
  time(network, (federation) => async () => {
    const { hits } = await searchFts(federation, { query: { match: 'travel' }, size });
    if (hits.length !== size) throw new Error('searchFts gave a short page');
  });
