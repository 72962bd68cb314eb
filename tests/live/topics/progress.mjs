// Snapshots, cancellation and deadlines.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { faults } from '../../servers/index.mjs';
import { countsOf } from '../../support/proxied-network.mjs';
import { a, assertWhole, assertWithoutB, b, bySex, federate, testBoth } from '../network.mjs';

for (const on of ['discovery', 'count']) {
  test(`a node that is slow in ${on} delays no other`, async () => {
    const hold = faults.hold();
    b.inject(hold, { on });
    const call = await (await federate()).start(bySex);
    const snapshot = await call.snapshot(({ nodes }) => nodes[0].status === 'OK');
    assert.deepEqual([snapshot.total, snapshot.complete], [10, false]);
    assert.deepEqual([snapshot.nodes[1].status, snapshot.nodes[1].hits], ['PENDING', 0]);
    assert.equal(countsOf(snapshot.aggregations.sex).join(' '), 'X,5 M,3 F,2');
    hold.release();
    assertWhole(await call.result());
  });
}

test('a histogram, which takes two rounds, also shows before a slow node answers', async () => {
  const hold = faults.hold();
  b.inject(hold);
  const call = await (
    await federate()
  ).start({ aggregations: { age: { histogram: { interval: 5 } } } });
  const histogramOf = ({ aggregations }) => countsOf(aggregations.age.histogram).join();
  await call.snapshot((snapshot) => histogramOf(snapshot) === '0,10');
  hold.release();
  assert.equal(histogramOf(await call.result()), '0,12');
});

for (const [how, error] of [
  ['signal', { name: 'AbortError' }],
  ['close', { code: 'closed' }],
]) {
  testBoth(`${how} aborts the requests in flight and settles the call`, async (transport) => {
    const holds = [faults.hold(), faults.hold()];
    a.inject(holds[0], { on: 'discovery' });
    b.inject(holds[1], { on: 'count' });
    const federation = await federate({ transport });
    const call = await federation.start(bySex);
    await Promise.all(holds.map((hold) => hold.arrived));
    await (how === 'signal' ? call.abort() : federation.close());

    await assert.rejects(call.result(), error);
    await Promise.all([a, b].map((proxy) => proxy.waitFor(({ aborted }) => aborted)));
    const { queries, requests } = await federation.usage();
    assert.deepEqual([queries, requests], [0, 0]);
    for (const hold of holds) hold.release();
    if (how === 'signal') assertWhole(await federation.query(bySex));
    else await assert.rejects(federation.query(bySex), error);
  });
}

test('a signal that has already aborted costs no request', async () => {
  const { handle } = await federate();
  const reason = await handle.evaluate((federation) =>
    federation.query({}, { signal: AbortSignal.abort('mine') }).catch((reason) => reason),
  );
  assert.equal(reason, 'mine');
  assert.deepEqual(a.requests, []);
});

test('a call may be aborted from its own onUpdate, and then hears no more', async () => {
  b.inject(faults.hold());
  const { handle } = await federate();
  const events = await handle.evaluate(async (federation) => {
    const controller = new AbortController();
    const events = [];
    const onUpdate = () => controller.abort(events.push('update') && 'aborted');
    await federation
      .query({}, { signal: controller.signal, onUpdate })
      .catch((e) => events.push(e));
    return events;
  });
  assert.deepEqual(events, ['update', 'aborted']);
});

testBoth('a node that misses its deadline fails alone', async (transport) => {
  b.inject(faults.hold());
  const federation = await federate({ transport, settings: { B: { timeoutMs: 200 } } });
  assertWithoutB(await federation.query(bySex), 'timeout', /within 200 ms/);
  assert.equal((await federation.usage()).requests, 0);
});

testBoth('the deadline also ends a reply that has begun and stalls', async (transport) => {
  b.inject(faults.unending());
  const federation = await federate({ transport, settings: { B: { timeoutMs: 300 } } });
  assertWithoutB(await federation.query(bySex), 'timeout');
});

test('a field is not called unknown while a node that may have it is down', async () => {
  b.inject(faults.respond({ status: 500 }));
  const { aggregations } = await (await federate()).query({ aggregations: ['stage'] });
  assert.deepEqual(countsOf(aggregations.stage), [['___aggregation_not_available___', 10]]);
});
