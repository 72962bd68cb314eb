// Replies that a healthy server will not give on demand, in the shapes that each kind uses.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createFederation } from '../../dist/index.js';
import { federateStored } from './support/stored-nodes.mjs';

const fields = { sex: 'keyword', age: 'integer' };
const shards = (more) => ({ total: 3, successful: 3, skipped: 0, failed: 0, ...more });
const counted = (value, more) => ({
  _shards: shards(),
  hits: { total: { value, relation: 'eq' }, hits: [] },
  ...more,
});
const error = (status, body) => Response.json(body, { status });

const beside = (t, kind, reply) =>
  federateStored(t, { A: () => counted(10), B: reply }, (id) => ({
    kind: id === 'A' ? 'opensearch' : kind,
    index: 'i',
    fields,
    records: true,
  }));

const ftsCount = (status) => ({ status, hits: [], total_hits: 7 });
const noRows = { totalCount: 7, pageInfo: { hasNextPage: false }, nodes: [] };
const lostShard = shards({ successful: 2, failed: 1, failures: [{ reason: { reason: 'disk' } }] });

// The kind and B's reply, then the total, B's reason and message, and the failed partitions.
const incomplete = [
  ['opensearch', () => error(503, {}), 10, 'http', /503/],
  ['opensearch', () => counted(7, { _shards: lostShard }), 17, 'partial', /1 of .* 3 .*disk/],
  [
    'opensearch',
    () => counted(7, { _shards: shards({ successful: 1 }) }),
    17,
    'partial',
    /2 of/,
    2,
  ],
  ['opensearch', () => counted(7, { timed_out: true }), 17, 'partial', /stopped/],
  [
    'opensearch',
    () => counted(7, { _clusters: { total: 2, successful: 1 } }),
    17,
    'partial',
    /remote/,
  ],
  [
    'opensearch',
    () => ({ hits: { total: { value: 10_000, relation: 'gte' } } }),
    10_010,
    'partial',
    /at least 10000/,
  ],
  [
    'opensearch',
    () => error(503, { error: { caused_by: { type: 'too_many_buckets_exception' } } }),
    10,
    'too_large',
    /max_buckets/,
  ],
  [
    'opensearch',
    () => error(400, { error: { reason: 'all', root_cause: [{ reason: 'why' }] } }),
    10,
    'rejected',
    /why/,
  ],
  [
    'elasticsearch',
    () => error(400, { error: { reason: 'Fielddata access on the _id field is disallowed' } }),
    10,
    'unsupported',
    /set idField/,
  ],
  ['opensearch', () => ({ hits: {} }), 10, 'invalid_reply', /hits.total/],
  [
    'couchbase',
    () => ftsCount({ total: 6, failed: 2, errors: { p1: 'slow' } }),
    17,
    'partial',
    /2 of .* 6 .*slow/,
    2,
  ],
  ['couchbase', () => ftsCount({ total: 6, failed: 1, errors: ['slow'] }), 17, 'partial', /slow/],
  [
    'couchbase',
    () => ({ ...ftsCount({ total: 1, failed: 1 }), hits: null }),
    10,
    'rejected',
    /rejected/,
  ],
  [
    'couchbase',
    () => error(400, { status: 'fail', error: 'index not found' }),
    10,
    'rejected',
    /not found/,
  ],
  ['couchbase', () => ftsCount({ total: 6, failed: 0, successful: 5 }), 17, 'partial', /1 of/],
  ['couchbase', () => error(403, { status: 'fail' }), 10, 'unauthorized', /credentials/],
  ['couchbase', () => error(403, { message: 'No', permissions: ['read'] }), 10, 'forbidden', /No/],
  ['appsearch', () => ({ data: null, errors: [{ message: 'down' }] }), 10, 'rejected', /down/],
  [
    'appsearch',
    () => ({ data: { search: noRows }, errors: [{ message: 'half' }] }),
    17,
    'partial',
    /half/,
  ],
];

for (const [kind, reply, total, reason, message, failed = 1] of incomplete) {
  test(`${kind}: ${message.source} leaves the result incomplete, and names the node`, async (t) => {
    for (const method of ['query', 'search']) {
      const result = await (await beside(t, kind, reply))[method]();
      assert.deepEqual(
        [result.complete, result.total, result.nodes[1].reason],
        [false, total, reason],
      );
      assert.match(result.nodes[1].errors, message);
      if (method === 'query') continue;
      assert.deepEqual(result.status.errors, { B: result.nodes[1].errors });
      assert.deepEqual(
        [result.status.failed, result.status.successful],
        [failed, result.status.total - failed],
      );
    }
  });
}

test('a skipped shard is no failure', async (t) => {
  const federation = await beside(t, 'opensearch', () =>
    counted(7, { _shards: shards({ skipped: 1 }) }),
  );
  const { complete, status } = await federation.search();
  assert.deepEqual([complete, status], [true, { total: 6, successful: 6, failed: 0, errors: {} }]);
});

test('pages that follow a first page with a failed shard stay incomplete, until that page is asked again', async (t) => {
  let state = lostShard;
  const federation = await beside(t, 'opensearch', ({ search_after: [last] = [0] }) => ({
    _shards: state,
    hits: { total: 9, hits: [1, 2].map((n) => ({ _id: `${+last + n}`, sort: [`${+last + n}`] })) },
  }));
  const next = (page) => federation.search({ first: 1, after: page?.pageInfo.endCursor });
  const first = await next();
  state = shards();
  const third = await next(await next(first));
  assert.deepEqual([third.complete, third.hits[0].id], [false, '3']);
  assert.match(third.status.errors.B, /earlier page/);
  assert.equal((await next(await next())).complete, true);
});

test('a node whose shard fails in the midst of paging keeps its place, and loses no hit', async (t) => {
  for (const backward of [false, true]) {
    const ids = backward ? ['4', '3', '2', '1'] : ['1', '2', '3', '4'];
    let isDown = false;
    const federation = await beside(t, 'opensearch', ({ search_after: [last] = [] }) => {
      const found = ids.slice(ids.indexOf(last) + 1).filter((id) => !isDown || id !== ids[1]);
      const hits = found.map((id) => ({ _id: id, sort: [id] }));
      return { _shards: isDown ? lostShard : shards(), hits: { total: 4, hits } };
    });
    const pages = [];
    let cursor;
    for (isDown of [false, true, false, false]) {
      const paging = backward ? { last: 1, before: cursor } : { first: 1, after: cursor };
      const { hits, complete, pageInfo } = await federation.search(paging);
      pages.push([hits[0]?.id, complete]);
      cursor = backward ? pageInfo.startCursor : pageInfo.endCursor;
    }
    assert.deepEqual(pages, [
      [ids[0], true],
      [undefined, false],
      [ids[1], true],
      [ids[2], true],
    ]);
  }
});

test('discovery that lost an index fails its node', async (t) => {
  const reply = () => ({ indices: ['a'], fields: {}, failures: [{ indices: ['b'] }] });
  const federation = await federateStored(t, { B: reply }, () => ({
    kind: 'elasticsearch',
    index: 'a,b',
  }));
  assert.match((await federation.query()).nodes[0].errors, /all its indices/);
});

test('a hit without an id fails its node', async (t) => {
  const federation = await beside(t, 'opensearch', () => ({
    hits: { total: 1, hits: [{ sort: [] }] },
  }));
  assert.equal((await federation.search()).nodes[1].reason, 'invalid_reply');
});

test('a list that Couchbase cut is not exact', async (t) => {
  const facet = { total: 7, missing: 0, other: 2, terms: [{ term: 'F', count: 5 }] };
  const reply = () => ({ ...ftsCount({ total: 1, failed: 0 }), facets: { 1: facet } });
  const federation = await federateStored(t, { B: reply }, () => ({
    kind: 'couchbase',
    index: 'i',
    fields,
  }));
  const { sex } = (await federation.query({ aggregations: ['sex'] })).aggregations;
  assert.deepEqual([sex.exact, sex.buckets], [false, [{ key: 'F', doc_count: 5, atMost: 7 }]]);
});

test('an index name stays one segment of the path', async (t) => {
  const urls = [];
  const reply = (body, url) => urls.push(url);
  const federation = await federateStored(t, { opensearch: reply, couchbase: reply }, (kind) => ({
    kind,
    index: 'a/b?c',
    fields,
  }));
  await federation.query();
  assert.deepEqual(urls.sort(), [
    'https://node-0.invalid/a%2Fb%3Fc/_search',
    'https://node-1.invalid/api/index/a%2Fb%3Fc/query',
  ]);
});

test("each kind's settings are checked", async () => {
  const mistakes = [
    [{ kind: 'opensearch' }, /index is missing/],
    [{ kind: 'opensearch', index: '..' }, /not a path/],
    [{ kind: 'couchbase', index: 'i', bucket: 'b' }, /scope is missing/],
    [{ kind: 'appsearch', index: 'i' }, /fields is missing/],
    [{ kind: 'solr' }, /opensearch, elasticsearch, couchbase, appsearch/],
    [{ kind: 'counting', records: true }, /hits capability/],
  ];
  for (const [node, message] of mistakes) {
    const network = [{ displayName: 'A', url: 'https://a.invalid', ...node }];
    await assert.rejects(createFederation({ network, kinds: { counting: {} } }), {
      code: 'invalid_config',
      message,
    });
  }
});
