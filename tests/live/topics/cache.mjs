import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { faults } from '../../servers/index.mjs';
import { countsOf, sent } from '../../support/proxied-network.mjs';
import { and, leaf } from '../../support/sqon.mjs';
import { a, assertWhole, assertWithoutB, b, bySex, federate } from '../network.mjs';
import { testBoth, withHeaders } from '../network.mjs';

const ticked = (...sexes) => ({
  filters: sexes.length > 0 ? and(leaf('in', 'sex', sexes)) : null,
  aggregations: ['sex', 'site'],
});

test("ticking a value keeps its facet's buckets, and costs one request", async () => {
  const federation = await federate();
  await federation.query(ticked());
  const { total, aggregations } = await federation.query(ticked('F'));
  assert.equal(total, 3);
  assert.equal(countsOf(aggregations.sex).join(' '), 'X,5 M,4 F,3');
  assert.deepEqual(countsOf(aggregations.site), [['lung', 3]]);
  assert.equal(sent(a).length, 2);
});

test('going back, toggling a node and asking for fewer fields cost no request', async () => {
  const federation = await federate();
  const first = await federation.query(ticked('F', 'M'));
  await federation.query(ticked());
  for (const proxy of [a, b]) proxy.clear();

  assert.deepEqual((await federation.query(ticked('M', 'F'))).aggregations, first.aggregations);
  assert.equal((await federation.query({ ...ticked(), nodesFilter: ['B'] })).total, 2);
  assertWhole(await federation.query(bySex));
  assert.deepEqual([...a.requests, ...b.requests], []);
});

test("a caller's changes to a result do not reach the cache", async () => {
  const federation = await federate();
  await federation.handle.evaluate(async (federation, request) => {
    (await federation.query(request)).aggregations.sex.buckets[0].doc_count = 0;
  }, bySex);
  assert.equal((await federation.query(bySex)).aggregations.sex.buckets[0].doc_count, 5);
});

test('a failure is not cached, while the other nodes are', async () => {
  const federation = await federate();
  const lift = b.inject(faults.respond({ status: 500 }), { on: 'count' });
  assertWithoutB(await federation.query(bySex), 'http');
  lift();
  assertWhole(await federation.query(bySex));
  assert.equal(sent(a).length, 1);
});

test('the cache is bounded in age and bytes, and can be cleared or turned off', async () => {
  for (const [cache, between] of [
    [{ maxAgeMs: 20 }, () => sleep(30)],
    [{ maxBytes: 100 }],
    [true, (federation) => federation.clearCache()],
    [false],
  ]) {
    a.clear();
    const federation = await federate({ cache });
    await federation.query(bySex);
    await between?.(federation);
    assertWhole(await federation.query(bySex));
    assert.equal(sent(a).length, 2, JSON.stringify(cache));
  }
});

testBoth('identical requests in flight are shared, and outlive one caller', async (transport) => {
  const hold = faults.hold();
  b.inject(hold, { on: 'count' });
  const federation = await federate({ transport });
  const calls = [await federation.start(bySex), await federation.start(bySex)];
  await hold.arrived;
  await calls[0].abort();
  hold.release();
  assertWhole(await calls[1].result());
  assert.deepEqual([sent(b, 'discovery').length, sent(b).length], [1, 1]);
});

test('an anonymous query needs no preflight, yet the HTTP cache serves nothing', async () => {
  b.inject(withHeaders({ 'cache-control': 'public, max-age=3600' }));
  for (let visit = 0; visit < 2; visit++) {
    const federation = await federate({ cache: false });
    assertWhole(await federation.query(bySex));
    assertWhole(await federation.query(bySex));
  }
  assert.equal(sent(b).length, 4);
  assert.ok(b.requests.every(({ method }) => method === 'GET'));
});

test('POST serves a long filter, a node that refuses GET, and allowGet: false', async () => {
  const methods = (proxy) => sent(proxy).map(({ method }) => method);
  b.inject(faults.respond({ status: 405 }), { on: ({ method }) => method === 'GET' });
  const federation = await federate();
  assertWhole(await federation.query(bySex));
  const others = Array.from({ length: 2000 }, (_, i) => `other ${i}`);
  assertWhole(await federation.query({ filters: leaf('not-in', 'sex', others) }));
  assertWhole(await (await federate({ settings: { A: { allowGet: false } } })).query(bySex));
  assert.deepEqual(methods(a), ['GET', 'POST', 'POST']);
  // A first query leaves beside discovery, before any refusal is known.
  assert.deepEqual(methods(b), ['GET', 'POST', 'POST', 'GET', 'POST']);
});
