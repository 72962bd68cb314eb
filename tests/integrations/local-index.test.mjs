// The integrations over a local index, which has highlights and can stand behind a server.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { handlerFor } from '../support/graphql-handler.mjs';
import { createArrangerFetcher, createSchema } from '../../dist/graphql.js';
import { createFederation } from '../../dist/index.js';
import { createSearchClient } from '../../dist/instantsearch.js';
import { createLocalIndex } from '../../dist/local.js';
import { listen } from '../support/loopback.mjs';
import { createRandom } from '../support/random.mjs';

const fields = {
  'owner.name': 'keyword',
  'shelf-mark': 'keyword',
  tags: 'keyword',
  pages: 'number',
  issued: 'date',
  lent: 'boolean',
  note: 'text',
};

function books(prefix, seed) {
  const { pick, maybe, int, list, chance } = createRandom(seed);
  return Array.from({ length: 14 }, (_, i) => ({
    id: `${prefix}${i}`,
    owner: { name: maybe(0.8, () => pick(['Ana', 'a*', '\uff5e', '🧬'])) },
    'shelf-mark': pick(['x', 'y']),
    tags: list(0, 2, () => pick(['red', '\uff5e', '🧬'])),
    pages: maybe(0.8, () => int(-3, 3) / 2),
    issued: maybe(0.8, () => new Date(int(-2, 2) * 1e11).toISOString()),
    lent: maybe(0.8, () => chance(0.5)),
    note: pick(['<b>red</b> fox', 'grey heron']),
  }));
}

async function federationOf(t, options) {
  const federation = await createFederation(options);
  t.after(() => federation.close());
  return federation;
}

async function indexOf(t, index, rows) {
  const local = await createLocalIndex({ domain: { index, id: 'id', fields } });
  t.after(() => local.close());
  await local.load(rows);
  return local;
}

async function pagesOf(federation, request, isBackward) {
  const pages = [];
  for (let cursor, hasMore = true; hasMore;) {
    const place = isBackward ? { last: 5, before: cursor } : { first: 5, after: cursor };
    const { hits, pageInfo, nodes } = await federation.search({ ...request, ...place });
    assert.deepEqual(
      nodes.map(({ errors }) => errors),
      ['', ''],
    );
    pages.push(hits.map(({ nodeId, id, fields }) => ({ nodeId, id, fields })));
    cursor = isBackward ? pageInfo.startCursor : pageInfo.endCursor;
    hasMore = isBackward ? pageInfo.hasPreviousPage : pageInfo.hasNextPage;
  }
  return (isBackward ? pages.reverse() : pages).flat();
}

test('indexes served as arranger nodes give the hits and counts that they give directly', async (t) => {
  const local = [await indexOf(t, 'a', books('a', 1)), await indexOf(t, 'b', books('b', 2))];
  const network = [];
  for (const index of local) {
    const schema = await createSchema(await federationOf(t, { local: index }), {
      documentType: 'book',
    });
    const { origin, stop } = await listen(handlerFor(schema));
    t.after(stop);
    network.push({
      displayName: index.name,
      graphqlUrl: origin,
      documentType: 'book',
      records: true,
    });
  }
  const [direct, served] = [await federationOf(t, { local }), await federationOf(t, { network })];

  for (const field of ['owner.name', 'tags', 'pages', 'issued', 'lent']) {
    for (const direction of ['ASC', 'DESC']) {
      const request = { orderBy: [{ field, direction }], fields: ['owner.name', 'tags', 'pages'] };
      const expected = await pagesOf(direct, request);
      assert.equal(expected.length, 28);
      assert.deepEqual(await pagesOf(served, request), expected, `${field} ${direction}`);
      assert.deepEqual(
        await pagesOf(served, request, true),
        expected,
        `${field} ${direction}, backward`,
      );
    }
  }

  const aggregations = {
    'shelf-mark': {},
    lent: {},
    issued: { stats: true, histogram: { interval: 'year' } },
  };
  const filters = {
    op: 'in',
    content: { fieldName: 'owner.name', value: ['a*', 'Ana'], literal: true },
  };
  for (const request of [
    { filters, aggregations },
    { text: 'heron', aggregations },
    { text: 'RED fo*', filters, aggregations },
    { text: 'grey-heron', aggregations },
  ]) {
    const [actual, expected] = [await served.search(request), await direct.search(request)];
    assert.ok(expected.total > 0);
    assert.deepEqual([actual.total, actual.aggregations], [expected.total, expected.aggregations]);
  }
});

test('a served index looks for words in all its text fields, and refuses a choice of them', async (t) => {
  const local = await createLocalIndex({ domain: { fields: { title: 'text', note: 'text' } } });
  t.after(() => local.close());
  await local.load([
    { title: 'The heron', note: 'A grey bird' },
    { title: 'Marshes', note: 'Grey herons, and a heron.' },
    { title: 'Heronries', note: 'Grey trees' },
  ]);
  const schema = await createSchema(await federationOf(t, { local }));
  const { origin: graphqlUrl, stop } = await listen(handlerFor(schema));
  t.after(stop);
  const node = { displayName: 'a', graphqlUrl, documentType: 'file', records: true };
  const search = async (settings) =>
    (await federationOf(t, { network: [{ ...node, ...settings }] })).search({ text: 'grey heron' });

  const { total, hits } = await search();
  assert.deepEqual([total, hits.length], [2, 2]);
  const { complete, nodes } = await search({ textFields: ['note'] });
  assert.equal(complete, false);
  assert.match(nodes[0].errors, /remove the node's textFields/);
});

test('the search connection serves as an appsearch node', async (t) => {
  const direct = await federationOf(t, { local: await indexOf(t, 'a', books('a', 1)) });
  const { origin: url, stop } = await listen(handlerFor(await createSchema(direct)));
  t.after(stop);
  const node = {
    displayName: 'a',
    kind: 'appsearch',
    url,
    index: 'file',
    fields,
    records: true,
    pageSize: 3,
  };
  const served = await federationOf(t, { network: [node] });
  const request = {
    filters: { op: 'gte', content: { fieldName: 'pages', value: -1 } },
    orderBy: [{ field: 'pages', direction: 'DESC' }],
    fields: ['pages'],
  };
  const [actual, expected] = [await served.search(request), await direct.search(request)];
  assert.ok(expected.hits.length > 3);
  assert.deepEqual([actual.complete, actual.hits], [true, expected.hits]);
});

test('the search connection filters, orders and pages', async (t) => {
  const rows = books('a', 1);
  const fetcher = createArrangerFetcher(
    await federationOf(t, { local: await indexOf(t, 'a', rows) }),
  );
  const query = `query($index: String!, $filter: Filter, $orderBy: [OrderBy!], $after: String) {
    search(index: $index, filter: $filter, orderBy: $orderBy, first: 2, after: $after, fields: ["pages"]) {
      totalCount
      pageInfo { hasNextPage endCursor }
      nodes { id fields { field value } }
      aggregations { note: shelf_mark { buckets { doc_count } } }
      sources { status }
    }
  }`;
  const clauses = [
    { field: 'owner.name', op: 'EQ', values: ['a*', '🧬', '\uff5e'] },
    { field: 'pages', op: 'GTE', values: '-1' },
  ];
  const variables = {
    index: 'file',
    filter: { clauses },
    orderBy: { field: 'pages', direction: 'DESC' },
  };
  const expected = rows
    .filter(({ owner, pages }) => clauses[0].values.includes(owner.name) && pages >= -1)
    .map(({ pages }) => pages)
    .sort((a, b) => b - a);
  assert.ok(expected.length > 2);

  const found = [];
  for (let info = { hasNextPage: true }; info.hasNextPage;) {
    const { data, errors } = await fetcher({
      body: { query, variables: { ...variables, after: info.endCursor } },
    });
    assert.equal(errors, undefined);
    const { totalCount, aggregations, nodes, pageInfo } = data.search;
    const counted = aggregations.note.buckets.reduce((sum, { doc_count }) => sum + doc_count, 0);
    assert.deepEqual([totalCount, counted], [expected.length, expected.length]);
    found.push(...nodes.flatMap((node) => node.fields));
    info = pageInfo;
  }
  assert.deepEqual(
    found,
    expected.map((pages) => ({ field: 'pages', value: String(pages) })),
  );

  for (const [operation, message] of [
    ['{ search(index: "other") { totalCount } }', /only index is "file"/],
    ['{ file { hits(searchAfter: [1]) { edges { node { id } } } } }', /edge's searchAfter/],
    [
      '{ file { hits(sort: { fieldName: "pages", mode: avg }) { edges { node { id } } } } }',
      /Cannot sort/,
    ],
  ]) {
    assert.match((await fetcher({ body: { query: operation } })).errors[0].message, message);
  }
});

test("InstantSearch gets matches marked, and a record's markup stays text", async (t) => {
  const rows = [
    { id: '1', owner: { name: 'Ana' }, pages: 3, note: 'one <b> two three fox four five' },
  ];
  const client = createSearchClient(await federationOf(t, { local: await indexOf(t, 'a', rows) }));
  const search = async (params) =>
    (await client.search([{ indexName: 'books', params }])).results[0];

  const { hits, facets, facets_stats } = await search({
    query: 'fo',
    facets: ['pages'],
    attributesToSnippet: ['note:3'],
  });
  assert.equal(
    hits[0]._highlightResult.note.value,
    'one &lt;b&gt; two three <em>fox</em> <em>four</em> five',
  );
  assert.equal(hits[0]._snippetResult.note.value, '… three <em>fox</em> <em>four</em> …');
  assert.deepEqual([hits[0].objectID, hits[0].owner], ['a/1', { name: 'Ana' }]);
  assert.deepEqual([facets.pages, facets_stats.pages.max], [{ 3: 1 }, 3]);

  const tags = { highlightPreTag: '__ais-highlight__', highlightPostTag: '__/ais-highlight__' };
  const [own] = (await search({ query: 'two ', ...tags })).hits;
  assert.match(
    own._highlightResult.note.value,
    /^one <b> __ais-highlight__two__\/ais-highlight__ /,
  );
});
