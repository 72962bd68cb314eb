// searchFts, on recorded replies and on a stand-in for Couchbase.
// The recordings are of the bleve 2.6.0 library: three indices of made-up documents, and what
// bleve's own index alias made of their replies.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { searchFts } from '../../dist/couchbase.js';
import { catalogue, directOrder, types } from '../kinds/support/catalogue.mjs';
import { couchbaseIndex } from '../kinds/support/couchbase-stand-in.mjs';
import { federateStored } from '../kinds/support/stored-nodes.mjs';

const recordings = JSON.parse(readFileSync(new URL('bleve-recordings.json', import.meta.url)));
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
const replay = (nodes) =>
  mapValues(
    nodes,
    (reply) => () =>
      reply.error ? Response.json({ status: 'fail', ...reply }, { status: 400 }) : reply,
  );

for (const [name, { request, nodes, merged }] of Object.entries(recordings)) {
  test(`reproduces bleve: ${name}`, async (t) => {
    const { status, took, ...reply } = await searchFts(await federate(t, replay(nodes)), request);
    const { status: expectedStatus, ...expected } = structuredClone(merged);
    // The nodes cut these lists, and the true top term is in none.
    if (name === 'facet-terms-truncated') expected.facets.category.inexact = true;
    assert.deepEqual(reply, expected);
    assert.ok(took >= 0);
    assert.deepEqual({ ...status, errors: null }, { ...expectedStatus, errors: null });
    assert.deepEqual(Object.keys(status.errors ?? {}), Object.keys(expectedStatus.errors ?? {}));
  });
}

test('search reads the recorded sort values, which the stand-in writes alike', async (t) => {
  for (const [name, field, direction] of [
    ['sort-missing-last', 'price', 'ASC'],
    ['sort-date-desc', 'created', 'DESC'],
  ]) {
    const { request, nodes, merged } = recordings[name];
    const federation = await federate(t, replay(nodes));
    const { hits } = await federation.search({
      orderBy: [{ field, direction }],
      first: request.size,
      fields: [field],
    });
    assert.deepEqual(
      hits.map(({ fields }) => fields[field]),
      merged.hits.map(({ fields }) => fields?.[field]),
    );

    const records = merged.hits.map(({ id, fields }) => ({ id, ...fields }));
    const written = couchbaseIndex('x', records, types)({ ...request, query }).hits;
    assert.deepEqual(
      written.map(({ sort }) => sort),
      merged.hits.map(({ sort }) => sort),
    );
  }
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
