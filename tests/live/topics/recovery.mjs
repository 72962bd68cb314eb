import assert from 'node:assert/strict';
import { test } from 'node:test';
import { faults } from '../../servers/index.mjs';
import { eventually } from '../../support/page-federation.mjs';
import { countsOf, sent } from '../../support/proxied-network.mjs';
import { a, assertWhole, assertWithoutB, b, bySex, content, federate } from '../network.mjs';
import { servers, testBoth } from '../network.mjs';

const busy = (headers) => faults.respond({ status: 503, headers });

testBoth('transient failures are retried', async (transport) => {
  for (const fault of [busy(), faults.respond({ status: 429 }), faults.cut(), faults.reset()]) {
    for (const on of ['discovery', 'count']) b.inject(fault, { on, times: 1 });
    assertWhole(await (await federate({ transport })).query(bySex));
  }
});

test('retries are bounded, switchable per node, and not spent on lasting failures', async () => {
  const attempts = async (fault, settings) => {
    for (const proxy of [a, b]) {
      proxy.clear();
      proxy.inject(fault, { on: 'count' });
    }
    await (await federate({ settings })).query(bySex);
    return [sent(a).length, sent(b).length];
  };
  assert.deepEqual(await attempts(busy(), { B: { retries: 0 } }), [3, 1]);
  assert.deepEqual(await attempts(faults.respond({ status: 403 })), [1, 1]);
});

testBoth(
  'a Retry-After past the deadline fails the node at once, and spares it',
  async (transport) => {
    for (const wait of ['120', new Date(Date.now() + 120_000).toUTCString()]) {
      b.clear();
      b.inject(busy({ 'retry-after': wait }), { on: 'count', times: 1 });
      const federation = await federate({ transport });
      assertWithoutB(await federation.query(bySex), 'http', /503/);
      assertWithoutB(await federation.query(bySex), 'backed_off', /another \d+ s/, 'SKIPPED');
      assert.equal(sent(b).length, 1);
      await federation.retry('B');
      assertWhole(await federation.query(bySex));
    }
  },
);

test('a Retry-After inside the deadline is waited out', async () => {
  const arrivals = [];
  b.inject((_, forward) => arrivals.push(performance.now()) && forward(), { on: 'count' });
  b.inject(busy({ 'retry-after': '1' }), { on: 'count', times: 1 });
  assertWhole(await (await federate()).query(bySex));
  assert.ok(arrivals[1] - arrivals[0] >= 1000);
});

test('a node that was down at the start, and kept failing, rejoins by itself', async () => {
  const lift = b.inject(busy());
  const federation = await federate({ retries: 0 });
  await eventually(async () => (await federation.query(bySex)).nodes[1].reason === 'backed_off');
  assert.ok(sent(b, 'discovery').length > 1);
  lift();
  await eventually(async () => (await federation.query(bySex)).complete);
  assertWhole(await federation.query(bySex));
});

test('the health watch reports changes between queries, and nothing else', async () => {
  const federation = await federate({ retries: 0 });
  await federation.query();
  const watch = await federation.handle.evaluateHandle((federation) => {
    const heard = [];
    const listener = (changed) => heard.push(changed.map((n) => `${n.name} ${n.status}`).join());
    return { heard, stop: federation.watchHealth(listener, { intervalMs: 10 }) };
  });
  const heard = () => watch.evaluate(({ heard }) => heard);
  const afterRounds = async (rounds) => {
    const until = sent(b).length + rounds;
    await eventually(() => sent(b).length >= until);
  };
  await afterRounds(3);
  const lift = b.inject(busy());
  await afterRounds(8);
  lift();
  await afterRounds(3);
  await watch.evaluate(({ stop }) => stop());
  assert.deepEqual(await heard(), ['A OK,B OK', 'B ERROR', 'B OK']);
  assert.equal((await federation.usage()).queries, 0);
});

test('a health watch never hurries a very long interval, and sets no timer once closed', async () => {
  const { handle } = await federate();
  const delays = await handle.evaluate(async (federation) => {
    const { setTimeout: wait } = self;
    const delays = [];
    const pause = () => new Promise((resolve) => wait(resolve, 50));
    await new Promise((resolve) => {
      self.setTimeout = (task, ms) => delays.push(ms | 0) && wait(task, ms);
      federation.watchHealth(resolve, { intervalMs: Infinity });
    });
    const longest = Math.max(...delays);
    federation.close();
    delays.length = 0;
    federation.watchHealth(() => {}, { intervalMs: 1 });
    await pause();
    self.setTimeout = wait;
    return [longest, ...delays];
  });
  assert.deepEqual(delays, [2 ** 31 - 1]);
});

// This changes B for good, so it comes last.
test("discovery is redone when a node's fields are dropped, retyped or added", async () => {
  const [dropped, retyped, added] = [await federate(), await federate(), await federate()];
  for (const federation of [dropped, retyped, added]) await federation.query(bySex);
  await servers[1].replace({
    ...content({}, { sex: 'keyword', age: 'keyword', stage: 'keyword' }),
    records: [{ sex: 'F', age: 'old', stage: 'IV' }],
  });
  const notAvailable = '___aggregation_not_available___';

  const result = await dropped.query({ aggregations: ['site', 'sex'] });
  assert.deepEqual([result.total, result.complete], [11, true]);
  assert.deepEqual(countsOf(result.aggregations.site).at(-1), [notAvailable, 1]);
  assert.equal(countsOf(result.aggregations.sex).join(' '), 'X,5 F,3 M,3');

  const { age } = (await retyped.query({ aggregations: ['age'] })).aggregations;
  assert.deepEqual(countsOf(age), [
    ['old', 1],
    [notAvailable, 10],
  ]);

  // Fields that are under a second old are trusted.
  const ask = () => added.query({ aggregations: ['stage'] }).catch(() => undefined);
  assert.deepEqual(countsOf((await eventually(ask)).aggregations.stage)[0], ['IV', 1]);
});
