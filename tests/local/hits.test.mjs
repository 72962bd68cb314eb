import assert from 'node:assert/strict';
import { test } from 'node:test';
import { awkward } from '../servers/datasets/awkward.mjs';
import { compareUtf8, valuesAt } from '../support/network-view.mjs';
import { createRandom } from '../support/random.mjs';
import { ask, askHits, indexOf, upsert } from './support.mjs';

test('hits follow the contract in any order, from any place', async () => {
  const { records } = awkward().nodes[0];
  const index = await indexOf(records);
  const names = [
    'status',
    'odd',
    'odd_list',
    'age',
    'readings',
    'created',
    'is_public',
    'samples.weight',
  ];
  const compare = (a, b) => (typeof a === 'string' ? compareUtf8(a, b) : a - b);
  const { pick, chance, list, int } = createRandom(6);

  for (let round = 0; round < 60; round++) {
    const sort = list(0, 3, () => ({ field: pick(names), descending: chance(0.5) }));
    const valueOf = (record, { field, descending }) => {
      const values = valuesAt(record, field).map((v) => (field === 'created' ? Date.parse(v) : v));
      return values.sort(compare).at(descending ? -1 : 0) ?? null;
    };
    const order = (a, b) => {
      for (const [i, { descending }] of sort.entries()) {
        const [x, y] = [a.sort[i], b.sort[i]];
        if (x === y) continue;
        return x === null ? 1 : y === null ? -1 : compare(x, y) * (descending ? -1 : 1);
      }
      return compareUtf8(a.id, b.id);
    };
    const all = records
      .map((r) => ({ id: r.id, sort: sort.map((by) => valueOf(r, by)), fields: {} }))
      .sort(order);
    const [reverse, offset, limit, place] = [chance(0.5), int(0, 5), int(0, 40), int(-99, 399)];
    if (reverse) all.reverse();
    const start = Math.max(place + 1, 0) + offset;
    const probe = { sort, reverse, offset, limit, after: all[place] };
    assert.deepEqual(
      askHits(index, probe),
      { count: records.length, hits: all.slice(start, start + limit) },
      JSON.stringify(probe),
    );
  }
});

const library = [
  { id: 'a', title: 'Crème brûlée', body: 'A 🧬 dessert from ŁÓDŹ, with crème on top.' },
  { id: 'b', title: 'The quick brown fox', body: ['jumps over', 'lazy dogs'] },
  { id: 'c', title: 'Brown, quick and STRASSE', body: "Don't e-mail; 東京都に行く" },
  { id: 'd', title: 'Quickly', body: 'ΟΔΟΣ Ёлка', shelf: 'fox' },
];
const libraryDomain = { fields: { title: 'text', body: 'text' } };
const text = (...parts) => parts.map(([match, typed]) => ({ match, text: typed }));
const byScore = [{ field: '_score', descending: true }];

test('text is matched by Unicode words, whatever the case and accents', async () => {
  const index = await indexOf(library, libraryDomain);
  const cases = [
    [['word', 'CREME'], 'a'],
    [['word', 'lodz'], 'a'],
    [['word', 'brûlée'.normalize('NFD')], 'a'],
    [['word', 'straße'], 'c'],
    [['word', 'don’t'], 'c'],
    [['word', '東京'], 'c'],
    [['word', 'οδός'], 'd'],
    [['word', 'елка'], 'd'],
    [['word', 'fox'], 'b'],
    [['word', 'quick-dogs'], 'b'],
    [['word', 'quic'], ''],
    [['word', '?!'], ''],
    [['phrase', 'quick brown'], 'b'],
    [['phrase', 'brown quick'], 'c'],
    [['phrase', 'over lazy'], ''],
    [['prefix', 'Quic'], 'bcd'],
    [['prefix', 'e-ma'], 'c'],
    ...['brwon', 'brow', 'browne', 'crown'].map((typo) => [['fuzzy', typo], 'bc']),
    [['fuzzy', 'елко'], 'd'],
    [['fuzzy', 'crowd'], ''],
    [['fuzzy', 'an'], ''],
  ];
  for (const [part, ids] of cases) {
    const { hits } = askHits(index, { text: text(part) });
    assert.equal(hits.map(({ id }) => id).join(''), ids, part.join(' '));
  }
  const both = text(['word', 'brown'], ['prefix', 'laz']);
  assert.deepEqual(ask(index, { measure: 'terms', field: 'id', text: both }).buckets, [
    { key: 'b', count: 1 },
  ]);
});

test('scores are BM25, and the word as typed beats its completions', async () => {
  const bodies = ['fox', 'fox fox dog', 'dog dog dog fox', 'cat', 'foxes'];
  const index = await indexOf(
    bodies.map((body, id) => ({ id, body })),
    libraryDomain,
  );
  const bm25 = (frequency, length) =>
    (Math.log(1 + 2.5 / 3.5) * frequency * 2.2) / (frequency + 1.2 * (0.25 + (0.75 * length) / 2));
  const { hits, maxScore } = askHits(index, { text: text(['word', 'fox']), sort: byScore });
  const rounded = (scores) => scores.map((score) => score.toFixed(9));
  assert.deepEqual(
    rounded(hits.map(({ score }) => score)),
    rounded([bm25(1, 1), bm25(2, 3), bm25(1, 4)]),
  );
  assert.equal(maxScore, hits[0].score);
  assert.equal(
    askHits(index, { text: text(['prefix', 'fox']), sort: byScore }).hits.at(-1).id,
    '4',
  );
});

test('highlights are ranges in UTF-16 units', async () => {
  const index = await indexOf(library, libraryDomain);
  const probe = {
    text: text(['word', 'creme'], ['phrase', 'from lodz'], ['word', 'from']),
    highlight: true,
  };
  const marked = Object.entries(askHits(index, probe).hits[0].highlights).map(
    ([field, [{ text, ranges }]]) => [field, ranges.map((range) => text.slice(...range))],
  );
  assert.deepEqual(Object.fromEntries(marked), { title: ['Crème'], body: ['from ŁÓDŹ', 'crème'] });
});

test('without text fields the keywords are searched, as they change', async () => {
  const index = await indexOf([{ id: 1, name: 'Acme Ltd' }]);
  const count = (word) => ask(index, { measure: 'count', text: text(['word', word]) }).count;
  assert.equal(count('acme'), 1);
  // Enough versions for the old values to be swept away.
  await index.apply(
    Array.from({ length: 3000 }, (_, i) => upsert('local', 1, i, { name: `Zeta v${i}` })),
  );
  assert.deepEqual(['acme', 'zeta', 'v2998', 'v2999'].map(count), [0, 1, 0, 1]);
});

test('a cut list of terms says what it may have left out', async () => {
  const index = await indexOf([...'aaaabbbccd'].map((letter) => ({ letter })));
  const terms = (options) => ask(index, { measure: 'terms', field: 'letter', ...options });
  const { buckets, unlistedAtMost } = terms({ limit: 2 });
  assert.deepEqual([buckets.map(({ key }) => key).sort(), unlistedAtMost], [['a', 'b'], 2]);
  assert.equal(terms({ limit: 4 }).unlistedAtMost, undefined);
  assert.deepEqual(terms({ only: ['d', 'z', 'd'] }).buckets, [{ key: 'd', count: 1 }]);
});

test('what an index cannot answer is refused by name', async () => {
  const index = await indexOf(library, libraryDomain);
  const refusals = [
    [{ measure: 'count', filter: { op: 'native', field: 'couchbase', values: ['{}'] } }, /native/],
    [{ measure: 'stats', field: 'shelf' }, /keyword field "shelf"/],
    [{ measure: 'count', text: text(['word', 'a '.repeat(101)]) }, /limit of 100 words/],
  ];
  for (const [probe, message] of refusals) assert.throws(() => ask(index, probe), message);
});
