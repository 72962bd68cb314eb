// Counting entities by their ids on a real OpenSearch, against a direct count.
import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { createFederation } from '../../dist/index.js';
import { loadIndex, mappingsOf, startOpenSearch } from '../servers/index.mjs';
import { MISSING } from '../support/direct-count.mjs';
import { createRandom } from '../support/random.mjs';

let server;
before(async () => (server = await startOpenSearch()));
after(() => server?.stop());

const is = (fieldName, value) => ({ op: 'in', content: { fieldName, value: [value] } });
const countsOf = ({ buckets }) => Object.fromEntries(buckets.map((b) => [b.key, b.doc_count]));

/** Every id starts with "secret", and no reply may hold one. */
async function federate(t, id, content) {
  const index = await loadIndex(server.url, 'entities', { shards: 2, ...content });
  async function fetch(url, init) {
    const response = await globalThis.fetch(url, init);
    assert.doesNotMatch(await response.clone().text(), /secret/);
    return response;
  }
  const remoteNodes = [{ displayName: 'a', kind: 'opensearch', url: server.url, index }];
  const network = { entities: { donor: { id } }, remoteNodes };
  const federation = await createFederation({ network, fetch, timeoutMs: 120_000 });
  t.after(() => federation.close());
  return (request) =>
    federation.query({ count: 'donor', aggregations_filter_themselves: true, ...request });
}

test('of several donors in a record, only those who match count, at any depth', async (t) => {
  const { int, pick, maybe, list, chance } = createRandom(16);
  const value = () => maybe(0.85, () => pick(['x', 'y', 'z']));
  const tagged = () => list(0, 2, () => ({ tag: value() }));
  const donor = () => ({
    id: maybe(0.9, () => `secret${int(0, 60)}`),
    sex: value(),
    kits: tagged(),
  });
  const records = Array.from({ length: 50 }, () => ({
    type: value(),
    runs: tagged(),
    homes: list(0, 2, () => ({ town: value(), donors: list(0, 3, donor) })),
  }));
  // Each field's values in a record that is cut down to one donor.
  const fields = {
    type: ({ record }) => [record.type],
    'runs.tag': ({ record }) => record.runs.map(({ tag }) => tag),
    'homes.town': ({ home }) => [home.town],
    'homes.donors.sex': ({ person }) => [person.sex],
    'homes.donors.kits.tag': ({ person }) => person.kits.map(({ tag }) => tag),
  };
  const names = Object.keys(fields);
  const typed = (type, paths) => Object.fromEntries(paths.map((path) => [path, type]));
  const mappings = mappingsOf({
    ...typed('nested', ['runs', 'homes', 'homes.donors', 'homes.donors.kits']),
    ...typed('keyword', ['homes.donors.id', ...names]),
  });
  const query = await federate(t, 'homes.donors.id', { records, mappings });

  const rows = records
    .flatMap((record) =>
      record.homes.flatMap((home) => home.donors.map((person) => ({ record, home, person }))),
    )
    .filter(({ person }) => person.id);
  const distinct = (some) => new Set(some.map(({ person }) => person.id)).size;
  function holds(row, { op, content }) {
    if (op === 'in') {
      const values = fields[content.fieldName](row).filter(Boolean);
      return content.value[0] === MISSING ? !values.length : values.includes(content.value[0]);
    }
    const met = content.filter((each) => holds(row, each)).length;
    return { and: met === content.length, or: met > 0, not: met === 0 }[op];
  }
  const randomFilter = (depth) =>
    depth === 0 || chance(0.2)
      ? is(pick(names), pick(['x', 'y', 'z', MISSING]))
      : {
          op: pick(['and', 'or', 'or', 'not']),
          content: list(1, 3, () => randomFilter(depth - 1)),
        };

  for (let i = 0; i < 25; i++) {
    const filters = randomFilter(2);
    const result = await query({ filters, aggregations: names });
    const matches = rows.filter((row) => holds(row, filters));
    const message = JSON.stringify([filters, result.nodes[0].errors]);
    assert.deepEqual([result.total, result.exact], [distinct(matches), true], message);
    for (const name of names) {
      const expected = ['x', 'y', 'z', MISSING]
        .map((key) => [key, distinct(matches.filter((row) => holds(row, is(name, key))))])
        .filter(([, count]) => count > 0);
      const facet = result.aggregations[name];
      assert.deepEqual(
        [countsOf(facet), facet.exact],
        [Object.fromEntries(expected), true],
        message,
      );
    }
  }
});

test('70,000 ids, more than one reply may hold, are counted exactly', async (t) => {
  // Neighbouring records share 100 ids.
  const records = Array.from({ length: 70 }, (_, i) => ({
    half: i < 35 ? 'first' : 'second',
    person: Array.from({ length: 1100 }, (_, j) => `secret${(i * 1000 + j) % 70_000}`),
  }));
  const mappings = mappingsOf({ half: 'keyword', person: 'keyword' });
  const query = await federate(t, 'person', { records, mappings });
  const { total, exact, aggregations } = await query({ aggregations: ['half'] });
  assert.deepEqual([total, exact, aggregations.half.exact], [70_000, true, true]);
  assert.deepEqual(countsOf(aggregations.half), { first: 35_100, second: 35_100 });
});

test('dynamically mapped ids are exact, and values too long to index give bounds', async (t) => {
  const long = 'x'.repeat(300);
  const records = [
    { person: 'secret 1', note: 'a' },
    { person: 'secret 1', note: 'a' },
    { person: 'secret 2', note: 'b' },
    { person: 'secret 3', note: long },
  ];
  const boundsOf = ({ total, atMost }) => [total, atMost];
  const query = await federate(t, 'person', { records });
  assert.deepEqual(boundsOf(await query({})), [3, undefined]);
  assert.deepEqual(boundsOf(await query({ filters: is('note', 'a') })), [1, undefined]);
  assert.deepEqual(boundsOf(await query({ filters: is('note', long) })), [0, 1]);
  assert.equal((await query({ aggregations: ['note'] })).aggregations.note.exact, false);

  const hiding = await federate(t, 'person', { records: [...records, { person: long }] });
  const { total, exact } = await hiding({});
  assert.deepEqual([total, exact], [3, false]);
});
