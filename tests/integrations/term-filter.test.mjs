// Arranger's `filter_by_term` in the GraphQL schema, against a direct count.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createArrangerFetcher } from '../../dist/graphql.js';
import { createFederation, MISSING } from '../../dist/index.js';
import { createLocalIndex } from '../../dist/local.js';
import { createRandom } from '../support/random.mjs';
import { and, leaf } from '../support/sqon.mjs';

const { pick, maybe, int, list, chance } = createRandom(1);
const records = Array.from({ length: 60 }, (_, age) => ({
  age,
  tags: list(0, 2, () => pick(['a', 'b', 'c'])),
  alive: maybe(0.8, () => chance(0.5)),
  donor: { sex: pick(['F', 'M']), height: int(150, 190) },
}));

async function fetcherFor(t) {
  const local = await createLocalIndex();
  await local.load(records);
  const federation = await createFederation({ local });
  t.after(() => federation.close());
  const fetcher = createArrangerFetcher(federation);
  return (query, variables) => fetcher({ body: { query, variables } });
}

test("filter_by_term counts a bucket's records that meet a further filter", async (t) => {
  const ask = await fetcherFor(t);
  const buckets = `key women: filter_by_term(filter: $women) nobody: filter_by_term(filter: $nobody)`;
  const facets = `{ tags { buckets(max: 2) { ${buckets} } } alive { buckets { ${buckets} } } }`;
  const { data, errors } = await ask(
    `query($f: JSON, $women: JSON, $nobody: JSON) {
      file { aggregations(filters: $f) ${facets} }
      network(filters: $f) { aggregations ${facets} }
      search(filters: $f) { aggregations ${facets} }
    }`,
    {
      f: and(leaf('>=', 'age', 10), leaf('in', 'tags', ['a'])),
      women: and(leaf('in', 'donor__sex', ['F'])),
      nobody: and(leaf('>=', 'age', 100)),
    },
  );
  assert.equal(errors, undefined);
  const women = records.filter(({ age, donor }) => age >= 10 && donor.sex === 'F');
  // The facet of tags ignores the clause on tags.
  const holds = {
    tags: (key) => (record) => record.tags.includes(key),
    alive: (key) => (record) => record.tags.includes('a') && record.alive === (key === '1'),
  };
  for (const { aggregations } of Object.values(data)) {
    for (const [name, { buckets }] of Object.entries(aggregations)) {
      assert.ok(buckets.length >= 2 && buckets.some((bucket) => bucket.women?.doc_count > 0));
      for (const { key, ...counts } of buckets) {
        const doc_count = women.filter(holds[name](key)).length;
        const expected = { women: { doc_count }, nobody: { doc_count: 0 } };
        assert.deepEqual(counts, key === MISSING ? { women: null, nobody: null } : expected);
      }
    }
  }
});

test('filter_by_term refuses what it would count otherwise than Arranger', async (t) => {
  const ask = await fetcherFor(t);
  const query = `query($term: JSON, $inner: JSON) { file { aggregations {
    donor__sex { buckets(aggregations: $inner) { filter_by_term(filter: $term) } } } } }`;
  const old = leaf('>=', 'age', 50);
  for (const [variables, message] of [
    [{ term: and(leaf('in', 'donor.sex', ['F'])) }, /cannot test "donor.sex"/],
    [{ term: and(leaf('>=', 'donor__height', 170)) }, /cannot test "donor.height"/],
    [{ term: { op: 'or', content: [old] } }, /op is "and"/],
    [{ term: and(old), inner: { tags: {} } }, /inner aggregations/],
    [{ term: and(leaf('in', 'agee', [1])) }, /Did you mean "age"/],
  ]) {
    const { data, errors } = await ask(query, variables);
    assert.match(errors[0].message, message);
    assert.equal(data.file.aggregations.donor__sex.buckets[0].filter_by_term, null);
  }
});
