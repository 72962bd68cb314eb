// searchFts, on replies written out here and on a stand-in for Couchbase.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { searchFts } from '../../dist/couchbase.js';
import { catalogue, directOrder, types } from '../kinds/support/catalogue.mjs';
import { couchbaseIndex } from '../kinds/support/couchbase-stand-in.mjs';
import { federateStored } from '../kinds/support/stored-nodes.mjs';

const query = { match_all: {} };
const mapValues = (object, change) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value, key)]));

const federate = (t, replies, settings) =>
  federateStored(t, replies, (id) => ({
    kind: 'couchbase',
    index: 'i',
    fields: types,
    records: true,
    ...settings?.[id],
  }));
const standIns = (records) => mapValues(records, (list, id) => couchbaseIndex(id, list, types));

const byId = (...keys) => [...keys, '_id'];
const facets = {
  colours: { field: 'colour', size: 3 },
  prices: {
    field: 'price',
    size: 3,
    numeric_ranges: [
      { name: 'low', max: 0 },
      { name: 'high', min: 0, max: 2.5 },
      { name: 'empty', min: 99 },
    ],
  },
  years: {
    field: 'created',
    size: 1,
    date_ranges: [
      { name: 'old', end: '1975-01-01T00:00:00Z' },
      { name: 'new', start: '1975-01-01T00:00:00Z' },
    ],
  },
};

test('three nodes answer as one index of all their documents does', async (t) => {
  const records = Object.fromEntries(
    catalogue(['a', 'b', 'c']).nodes.map(({ nodeId, records }) => [
      nodeId,
      records.map((record) => ({ ...record, id: record.id + nodeId })),
    ]),
  );
  const federation = await federate(t, standIns(records));
  const single = couchbaseIndex('all', Object.values(records).flat(), types);
  const river = { match: 'river', field: 'body' };
  const { sort: cursor } = single({ query, sort: byId('price') }).hits[9];
  const shared = ({ hits, total_hits, max_score, facets }) => [
    hits.map(({ id, score, sort }) => [id, score, sort]),
    total_hits,
    max_score,
    facets,
  ];
  for (const request of [
    { query: river, sort: byId('-_score'), facets },
    { query: river, sort: byId('-created'), from: 5, size: 5 },
    { query, sort: byId('price'), size: 200 },
    { query, sort: byId({ by: 'field', field: 'price', desc: true, missing: 'first' }) },
    { query, sort: byId('price'), search_after: cursor },
    { query, sort: byId('price'), search_before: cursor, size: 4 },
    { query: { term: 'none', field: 'colour' }, sort: byId() },
  ]) {
    const reply = await searchFts(federation, request);
    assert.deepEqual(shared(reply), shared(single(request)), JSON.stringify(request));
    assert.deepEqual(reply.status, { total: 3, successful: 3, failed: 0 });
  }
});

test('raw scores order the hits, costs add up, and cut lists and lost nodes are shown', async (t) => {
  const hit = (index, id, score) => ({ index, id, score, sort: ['_score', id] });
  const reply = (hits, term, count) => () => ({
    status: { total: 2, failed: 0, successful: 2 },
    hits,
    total_hits: 6,
    cost: 100,
    max_score: hits[0].score,
    facets: {
      c: { field: 'colour', total: 5, missing: 1, other: 5 - count, terms: [{ term, count }] },
    },
  });
  const federation = await federate(t, {
    a: reply([hit('p1', 'x', 0.75), hit('p2', 'y', 0.25)], 'red', 3),
    b: reply([hit('p1', 'z', 1.5), hit('p1', 'w', 0.5)], 'blue', 4),
    c: () => Response.json({ status: 'fail', error: 'index not found' }, { status: 400 }),
  });
  const { status, took, ...merged } = await searchFts(federation, {
    query,
    size: 3,
    facets: { c: { field: 'colour', size: 1 } },
  });
  const terms = [{ term: 'blue', count: 4 }];
  assert.deepEqual(merged, {
    hits: [hit('b/p1', 'z', 1.5), hit('a/p1', 'x', 0.75), hit('b/p1', 'w', 0.5)].map((each) => ({
      ...each,
      sort: ['_score'],
    })),
    total_hits: 12,
    cost: 200,
    max_score: 1.5,
    facets: { c: { field: 'colour', total: 10, missing: 2, other: 6, terms, inexact: true } },
  });
  assert.ok(took >= 0);
  assert.deepEqual([status.total, status.successful, status.failed], [5, 4, 1]);
  assert.match(status.errors.c, /index not found/);
});

// These bytes are bleve's own coding, written out so that the stand-in has no part in the test.
test("sort values in bleve's bytes merge in the order of what they stand for", async (t) => {
  const giving =
    (...hits) =>
    () => ({
      status: { total: 1, failed: 0, successful: 1 },
      total_hits: hits.length,
      hits: hits.map(([id, hex]) => ({ id, sort: [Buffer.from(hex, 'hex').toString(), id] })),
    });
  const prices = await federate(t, {
    a: giving(['x', '2001401140000000000000'], ['y', 'f48fbfbf'.repeat(3)]),
    b: giving(['z', '20003f757f7f7f7f7f7f7f']),
  });
  const { hits } = await searchFts(prices, { query, sort: ['price', '_id'] });
  assert.deepEqual(
    hits.map(({ id }) => id),
    ['z', 'x', 'y'],
  );

  const sortedBy = async (federation, field) =>
    (await federation.search({ orderBy: [{ field }], fields: [] })).hits.map(({ sort }) => sort[0]);
  assert.deepEqual(await sortedBy(prices, 'price'), [-5, 9.5, null]);
  const dates = await federate(t, { a: giving(['x', '2001173e76420a2f600000']) });
  assert.deepEqual(await sortedBy(dates, 'created'), [Date.parse('2023-08-23T00:00:00Z')]);
});

test('the top term is the true one, and size 0 gives no hits', async (t) => {
  const of = (counts) =>
    Object.entries(counts).flatMap(([colour, n]) =>
      Array.from({ length: n }, (_, i) => ({ id: colour + i, colour })),
    );
  const federation = await federate(t, standIns({ a: of({ x: 5, z: 4 }), b: of({ y: 5, z: 4 }) }));
  const reply = await searchFts(federation, {
    query,
    size: 0,
    from: 3,
    facets: { c: { field: 'colour', size: 1 } },
  });
  assert.deepEqual(reply.hits, []);
  assert.deepEqual(reply.facets.c, {
    field: 'colour',
    total: 18,
    missing: 0,
    other: 10,
    terms: [{ term: 'z', count: 8 }],
  });
});

const withFacet = (facet) => () =>
  new Response(
    `{"status":{"total":1,"failed":0},"hits":[],"total_hits":3,"facets":{"f":{"missing":0,"other":0,${facet}}}}`,
  );

test('a range is one bucket however its bounds are written', async (t) => {
  const federation = await federate(t, {
    a: withFacet('"total":2,"numeric_ranges":[{"name":"low","min":0,"max":10,"count":2}]'),
    b: withFacet('"total":3,"numeric_ranges":[{"name":"low","min":0.0,"max":1e1,"count":3}]'),
  });
  const low = { name: 'low', min: 0, max: 10 };
  const { facets } = await searchFts(federation, {
    query,
    facets: { f: { field: 'price', size: 5, numeric_ranges: [low] } },
  });
  assert.deepEqual(facets.f.numeric_ranges, [{ ...low, count: 5 }]);
});

test('a facet without terms loses none of another, whichever comes first', async (t) => {
  const replies = [withFacet('"total":0'), withFacet('"total":3,"terms":[{"term":"x","count":3}]')];
  for (const [a, b] of [replies, replies.toReversed()]) {
    const { facets } = await searchFts(await federate(t, { a, b }), {
      query,
      facets: { f: { field: 'colour', size: 5 } },
    });
    assert.deepEqual(facets.f.terms, [{ term: 'x', count: 3 }]);
  }
});

test('search_after and search_before lose no hit where nodes share ids', async (t) => {
  const ids = ['1', '2', 'À', '\u0080', '𐀀'];
  const records = mapValues({ a: 0, b: 0, c: 0 }, () => ids.map((id) => ({ id, price: 1 })));
  const federation = await federate(t, standIns(records));
  for (const sort of [['price', '_id'], ['-_id']]) {
    const { hits: all } = await searchFts(federation, { query, sort, size: 100 });
    assert.equal(all.length, 15);
    for (const [i, hit] of all.entries()) {
      const page = async (cursor) =>
        (await searchFts(federation, { query, sort, size: 2, [cursor]: hit.sort })).hits;
      assert.deepEqual(await page('search_after'), all.slice(i + 1, i + 3));
      assert.deepEqual(await page('search_before'), all.slice(Math.max(0, i - 2), i));
    }
  }
});

test('keeps to fixed filters and records, and names a node that it cannot ask', async (t) => {
  const [a, b] = catalogue(['a', 'b']).nodes.map(({ records }) => records);
  const federation = await federate(t, standIns({ a, b, c: [], d: [] }), {
    a: { filter: { op: 'in', content: { fieldName: 'tenant', value: ['ours'] } } },
    b: { records: false },
    c: { kind: 'opensearch' },
    d: { fieldMap: { price: 'pages' } },
  });
  const reply = await searchFts(federation, { query, size: 100, sort: ['-price'] });
  const ours = a.filter(({ tenant }) => tenant === 'ours');
  assert.deepEqual(
    reply.hits.map(({ index, id }) => `${index}/${id}`),
    directOrder({ a: ours }, [{ field: 'price', direction: 'DESC' }]),
  );
  assert.equal(reply.total_hits, ours.length + b.length);
  assert.deepEqual(Object.keys(reply.status.errors), ['c', 'd']);
});

test('ctl.timeout reaches the nodes, and ends the wait for one that hangs', async (t) => {
  const sent = {};
  const federation = await federate(t, {
    a: ({ ctl }) => {
      sent.ctl = ctl;
      return new Promise(() => {});
    },
  });
  const { status, hits } = await searchFts(federation, { query, ctl: { timeout: 20 } });
  assert.deepEqual([sent.ctl, status.failed, hits], [{ timeout: 20 }, 1, []]);
  assert.match(status.errors.a, /timed out/);
});

test('refuses requests that it cannot merge rightly', async (t) => {
  const federation = await federate(t, standIns({ a: [] }));
  const mistakes = [
    [{}, /request.query is missing/],
    [{ query, knn: [] }, /unknown key "knn"/],
    [{ query, from: 9999, size: 2 }, /past hit 10000/],
    [{ query, search_after: ['_score'] }, /hit's score/],
    [{ query, sort: ['price'], search_after: ['1', '2'] }, /one value for each/],
    [{ query, sort: ['_id'], from: 1, search_after: ['1'] }, /cannot be used with from/],
    [{ query, facets: { f: { field: 'price' } } }, /size is missing/],
  ];
  for (const [request, message] of mistakes) {
    await assert.rejects(searchFts(federation, request), { code: 'invalid_request', message });
  }
});
