import assert from 'node:assert/strict';
import { test } from 'node:test';
import { faults } from '../../servers/index.mjs';
import { eventually } from '../../support/page-federation.mjs';
import { leaf } from '../../support/sqon.mjs';
import { a, federate, testBoth } from '../network.mjs';

const only = (sex) => ({ filters: leaf('in', 'sex', [sex]) });

/** A store in the page, with every state that its subscriber has heard. */
async function openStore(federation) {
  const handle = await federation.handle.evaluateHandle(async (federation) => {
    const store = (await import('/dist/index.js')).createQueryStore(federation);
    const heard = [];
    store.subscribe(({ request, result, previous, error, loading }) => {
      const sex = request.filters.content.value[0];
      heard.push({
        sex,
        total: result?.total,
        previous: previous?.total,
        error: error?.code,
        loading,
      });
    });
    return { store, heard };
  });
  const heard = () => handle.evaluate(({ heard }) => heard);
  return {
    heard,
    call: (name, request) =>
      handle.evaluate(({ store }, [name, request]) => store[name](request), [name, request]),
    settled: () =>
      eventually(async () => (await heard()).slice(-1).find((state) => !state.loading)),
  };
}

testBoth('the latest request wins, and a stale reply never shows', async (transport) => {
  const hold = faults.hold();
  a.inject(hold, { on: 'count', times: 1 });
  const federation = await federate({ transport });
  const store = await openStore(federation);
  await store.call('set', only('X'));
  await hold.arrived;
  await store.call('set', only('F'));
  assert.equal((await store.settled()).total, 3);
  await a.waitFor(({ aborted }) => aborted);

  const before = await store.heard();
  hold.release();
  await federation.query(only('X'));
  assert.deepEqual(await store.heard(), before);
  assert.ok(before.every(({ sex, total = 0, error }) => total <= (sex === 'F' ? 3 : 0) && !error));
});

test('the last result shows only as previous, and not at all once the cache is cleared', async () => {
  const federation = await federate();
  const store = await openStore(federation);
  await store.call('set', only('F'));
  await store.settled();
  const hold = faults.hold();
  a.inject(hold);
  await store.call('set', only('M'));
  const first = (await store.heard()).find(({ sex }) => sex === 'M');
  assert.deepEqual([first.total, first.previous, first.loading], [undefined, 3, true]);

  await federation.clearCache();
  assert.equal((await store.heard()).at(-1).previous, undefined);
  hold.release();
  assert.equal((await store.settled()).total, 4);
});

test("a new identity takes the last user's result out of a store", async () => {
  let user = 'first';
  const federation = await federate({ identity: () => user });
  const store = await openStore(federation);
  await store.call('set', only('F'));
  await store.settled();
  const hold = faults.hold();
  a.inject(hold);
  user = 'second';
  await store.call('set', only('M'));
  await eventually(async () => (await store.heard()).at(-1).previous === undefined);
  hold.release();
  assert.equal((await store.settled()).total, 4);
});

test('an identity that never repeats lets a store settle', async () => {
  let calls = 0;
  const store = await openStore(await federate({ identity: () => String(calls++) }));
  await store.call('set', only('F'));
  await store.settled();
  await store.call('set', only('M'));
  assert.equal((await store.settled()).total, 4);
  assert.equal(calls, 3);
});

test("a caller's mistake is the store's error, and closing it aborts its request", async () => {
  const store = await openStore(await federate());
  await store.call('set', { filters: leaf('in', 'sx', ['F']) });
  assert.equal((await store.settled()).error, 'unknown_field');

  const hold = faults.hold();
  a.inject(hold);
  await store.call('set', only('F'));
  await hold.arrived;
  await store.call('close');
  await a.waitFor(({ aborted }) => aborted);
});
