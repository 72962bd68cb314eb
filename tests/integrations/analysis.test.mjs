// Entities, `has`, tables and percentiles through search, GraphQL and the stores.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createArrangerFetcher } from '../../dist/graphql.js';
import { createFederation, createQueryStore } from '../../dist/index.js';
import { and, leaf, not } from '../support/sqon.mjs';

const file = `donor_id,tissue,sex,age
d1,Tumour,F,70
d1,Normal,F,70
d2,Tumour,M,80
d3,Normal,F,30
`;
const has = (tissue) => ({ op: 'has', content: leaf('=', 'tissue', [tissue]) });

async function federate(t, settings) {
  const node = {
    displayName: 'A',
    kind: 'local',
    dataUrl: 'https://data.invalid/a.csv',
    ...settings,
  };
  const federation = await createFederation({
    network: { entities: { donor: { id: 'donor_id' } }, remoteNodes: [node] },
    fetch: async () => new Response(file),
  });
  t.after(() => federation.close());
  return federation;
}

test("a search's hits and totalCount stay records while it counts donors", async (t) => {
  const federation = await federate(t);
  const page = await federation.search({ count: 'donor' });
  assert.deepEqual(
    [page.total, page.totalCount, page.totalCountAtMost, page.hits.length],
    [3, 4, undefined, 4],
  );

  const request = { count: 'donor', filters: and(has('Tumour'), has('Normal')) };
  await assert.rejects(federation.search(request), {
    code: 'invalid_request',
    message: /first: 0/,
  });
  await assert.rejects(federation.search({ ...request, first: 0, text: 'F' }), /text/);
  const { total, totalCount, totalCountAtMost, pageInfo } = await federation.search({
    ...request,
    first: 0,
  });
  assert.deepEqual(
    [total, totalCount, totalCountAtMost, pageInfo.hasNextPage],
    [1, 0, null, false],
  );
});

test('where each record is a donor, has selects records', async (t) => {
  const federation = await federate(t, { documents: 'donor' });
  const filters = and(not(has('Tumour')), leaf('gte', 'age', 50));
  const { total, totalCount, hits } = await federation.search({ count: 'donor', filters });
  assert.deepEqual([total, totalCount, hits.map(({ fields }) => fields.donor_id)], [1, 1, ['d1']]);
});

test('GraphQL counts donors, and its tables and percentiles describe the cohort', async (t) => {
  const query = `query($f: JSON) { network(count: "donor", filters: $f) { total aggregations {
    sex { buckets(aggregations: { tissue: {} }) { key doc_count aggregations } }
    age { stats { min } percentiles(percents: [50]) { value atMost } } } } }`;
  const f = and(has('Tumour'), leaf('>=', 'age', 75));
  const ask = createArrangerFetcher(await federate(t));
  const { data, errors } = await ask({ body: { query, variables: { f } } });
  assert.equal(errors, undefined);
  const { sex, age } = data.network.aggregations;
  assert.deepEqual(age, { stats: { min: 80 }, percentiles: [{ value: 80, atMost: 80 }] });
  const [{ key, aggregations }] = sex.buckets;
  assert.deepEqual(
    [data.network.total, key, aggregations.tissue.buckets],
    [1, 'M', [{ key: 'Tumour', doc_count: 1 }]],
  );
});

test('a store, which the hooks are built on, passes all of it on', async (t) => {
  const store = createQueryStore(await federate(t));
  const finished = new Promise((resolve) =>
    store.subscribe((state) => state.loading || resolve(state)),
  );
  store.set({
    count: 'donor',
    filters: has('Tumour'),
    aggregations: { age: { percentiles: [50] } },
  });
  const { total, aggregations } = (await finished).result;
  assert.deepEqual([total, aggregations.age.percentiles], [2, [{ percent: 50, value: 75 }]]);
});
