// Ranking and paging, on node kinds written in JavaScript.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createFederation, createSearchStore } from '../../dist/index.js';
import { catalogue, directOrder } from '../kinds/support/catalogue.mjs';
import { memoryKind } from '../kinds/support/memory-kind.mjs';
import { namesOf, walk } from '../kinds/support/paging.mjs';
import { createRandom } from '../support/random.mjs';

const sample = Object.fromEntries(
  catalogue(['a', 'b', 'c'], 12).nodes.map((node) => [node.nodeId, node.records]),
);
const sortable = ['colour', 'tags', 'open', 'price', 'created', 'owner.name'];

/** Node b pages by offset, and the others seek. Those in `down` fail. */
async function federate(t, records = sample, { down = new Set(), settings } = {}) {
  const recordsOf = (id) => (down.has(id) ? assert.fail('It is down.') : records[id]);
  const kinds = { counting: memoryKind(recordsOf), seeking: memoryKind(recordsOf, { seek: true }) };
  // Names in the opposite order to ids, as ids break ties.
  const network = Object.keys(records).map((nodeId, i) => ({
    nodeId,
    displayName: `node ${9 - i}`,
    kind: nodeId === 'b' ? 'counting' : 'seeking',
    records: true,
    ...settings?.[nodeId],
  }));
  const federation = await createFederation({ network, kinds, cache: false });
  t.after(() => federation.close());
  return Object.assign(federation, { probes: kinds.seeking.probes });
}

const randomOrder = ({ list, pick }) =>
  list(1, 3, () => ({ field: pick(sortable), direction: pick(['ASC', 'DESC']) }));

test('any cursor leads either way, in a new federation too', async (t) => {
  const federations = [await federate(t), await federate(t)];
  for (let seed = 0; seed < 25; seed++) {
    const random = createRandom(seed);
    const orderBy = randomOrder(random).filter(
      (key, i, all) => all.findIndex(({ field }) => field === key.field) === i,
    );
    const all = directOrder(sample, orderBy);
    let anchor;
    for (let step = 0; step < 12; step++) {
      const size = random.int(1, 9);
      const isForward = random.chance(0.5);
      const offset = isForward ? random.pick([0, 0, 3]) : 0;
      const edge = isForward ? (anchor?.at ?? -1) + 1 + offset : (anchor?.at ?? all.length);
      const start = isForward ? edge : Math.max(0, edge - size);
      const paging = isForward
        ? { first: size, offset, after: anchor?.cursor }
        : { last: size, before: anchor?.cursor };
      const page = await random.pick(federations).search({ orderBy, ...paging });
      assert.deepEqual(
        namesOf(page),
        all.slice(start, isForward ? edge + size : edge),
        `seed ${seed}`,
      );
      if (page.hits.length === 0) continue;
      anchor = random.pick([
        { cursor: page.pageInfo.startCursor, at: start },
        { cursor: page.pageInfo.endCursor, at: start + page.hits.length - 1 },
      ]);
    }
  }
});

test('nodes that fail and return have each hit shown once', async (t) => {
  const down = new Set();
  const federation = await federate(t, sample, { down });
  for (let seed = 0; seed < 40; seed++) {
    const random = createRandom(seed);
    const request = seed % 4 < 2 ? { orderBy: randomOrder(random) } : {};
    const seen = [];
    for (let cursor, isDone; !isDone;) {
      down.clear();
      for (const id of Object.keys(sample)) if (random.chance(0.3)) down.add(id);
      federation.retry();
      const paging = seed % 2 ? { first: 5, after: cursor } : { last: 5, before: cursor };
      const page = await federation.search({ ...request, ...paging });
      assert.deepEqual(Object.keys(page.status.errors), [...down]);
      seen.push(...namesOf(page));
      cursor = page.pageInfo[seed % 2 ? 'endCursor' : 'startCursor'];
      isDone = page.complete && !page.pageInfo[seed % 2 ? 'hasNextPage' : 'hasPreviousPage'];
    }
    assert.deepEqual(seen.sort(), directOrder(sample, []), `seed ${seed}`);
  }
});

test('equal dates and shared ids give four pages of one', async (t) => {
  const twins = ['1', '2'].map((id) => ({ id, created: '2024-01-01' }));
  const federation = await federate(t, { a: twins, b: twins });
  assert.deepEqual(await walk(federation, { orderBy: [{ field: 'created' }] }, 1), [
    'a/1',
    'a/2',
    'b/1',
    'b/2',
  ]);
  assert.deepEqual(await walk(federation, { orderBy: [{ field: '_id' }] }, 1), [
    'a/1',
    'b/1',
    'a/2',
    'b/2',
  ]);
});

test('relevance goes by rank, by raw score, and by weight', async (t) => {
  const scored = (...scores) => scores.map((n) => ({ id: `${n}`, body: 'x '.repeat(n) }));
  const federation = await federate(t, { a: scored(9, 8, 7), b: scored(3, 2) });
  const ids = async (options) =>
    (await federation.search({ text: 'x', ...options })).hits.map(({ id }) => id).join('');
  assert.equal(await ids({}), '93827');
  assert.equal(await ids({ weights: { b: 2 } }), '32987');
  assert.equal(await ids({ ranking: 'score' }), '98732');
  assert.equal(await ids({ ranking: 'score', weights: { b: 2.5 } }), '98372');
  assert.equal(await ids({ orderBy: [{ field: '_score', direction: 'ASC' }] }), '23789');
});

test('a count-only node adds to the facets, and is asked for no record', async (t) => {
  const federation = await federate(t, sample, { settings: { c: { records: false } } });
  const { total, totalCount, aggregations } = await federation.search({ aggregations: ['tenant'] });
  assert.equal(totalCount, sample.a.length + sample.b.length);
  assert.equal(total, totalCount + sample.c.length);
  assert.equal(
    aggregations.tenant.buckets.reduce((sum, { doc_count }) => sum + doc_count, 0),
    total,
  );
  assert.deepEqual(
    federation.probes.filter(({ nodeId }) => nodeId === 'c').map(({ measure }) => measure),
    ['count', 'terms'],
  );
});

test('a node that lacks the sort field comes last, and says so', async (t) => {
  const federation = await federate(t, sample, {
    settings: { a: { fields: { colour: 'keyword' } } },
  });
  const orderBy = [{ field: 'price', direction: 'DESC' }];
  const page = await federation.search({ orderBy, first: 100 });
  assert.deepEqual(
    namesOf(page),
    directOrder({ ...sample, a: sample.a.map(({ id }) => ({ id })) }, orderBy),
  );
  assert.deepEqual(page.nodes.at(-1).missingFields, ['price']);
});

test('text is cut into words, phrases, prefixes and fuzzy words', async (t) => {
  const federation = await federate(t);
  await federation.search({
    text: ' one "two  three"four* - five~ "six seven',
    nodesFilter: ['a'],
  });
  assert.deepEqual(
    federation.probes[0].text.map(({ match, text }) => `${match}:${text}`),
    ['word:one', 'phrase:two  three', 'prefix:four', 'fuzzy:five', 'phrase:six seven'],
  );
});

test('mistakes are refused, and so is a cursor of another search', async (t) => {
  const federation = await federate(t);
  const after = (await federation.search({ first: 2 })).pageInfo.endCursor;
  const foreign = /not a cursor of this search/;
  const mistakes = [
    [{ after, text: 'river' }, foreign],
    [{ after, orderBy: [{ field: 'price' }] }, foreign],
    [{ after, filters: { op: 'gt', content: { fieldName: 'price', value: 0 } } }, foreign],
    [{ after, nodesFilter: ['a'] }, foreign],
    [{ after, weights: { a: 2 } }, foreign],
    [{ after: after.slice(0, -4) }, foreign],
    [{ before: '🧬' }, foreign],
    [{ first: 1, last: 1 }, /both ways/],
    [{ first: -1 }, /first must be a whole number/],
    [{ offset: 9999, first: 2 }, /page further with after/],
    [{ orderBy: [{ field: 'price', direction: 'up' }] }, /ASC or DESC/],
    [{ orderBy: [{ field: 'prize' }] }, /Did you mean "price"/],
    [{ weights: { z: 1 } }, /no node's id/],
    [{ text: 'x '.repeat(65) }, /64 words/],
    [{ size: 5 }, /unknown key "size"/],
  ];
  for (const [request, message] of mistakes) {
    await assert.rejects(federation.search(request), { name: 'CrosstallyError', message });
  }
  const other = await federation.search({
    after,
    first: 1,
    fields: ['price'],
    aggregations: ['open'],
  });
  assert.deepEqual(namesOf(other), ['c/r0']);
});

test('a search store shows only the latest request', async (t) => {
  const store = createSearchStore(await federate(t));
  const settled = new Promise((resolve) =>
    store.subscribe((state) => state.loading || resolve(state)),
  );
  store.set({ first: 1 });
  store.set({ first: 3 });
  assert.deepEqual(namesOf((await settled).result), ['a/r0', 'b/r0', 'c/r0']);
});
