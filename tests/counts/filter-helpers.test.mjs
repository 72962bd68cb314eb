import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as helpers from '../../dist/index.js';
import { and, leaf, not, or } from '../support/sqon.mjs';

const { clearField, filtersFromUrl, filtersToUrl } = helpers;
const { selectedKeys, selectedRange, setRange, toggleBucket } = helpers;
const other = not(leaf('in', 'tags', ['red']));

test('toggling twice restores the filter, in either spelling, and changes no argument', () => {
  const start = and(other, leaf('in', 'donor.gender', ['Male']));
  const before = structuredClone(start);
  const ticked = toggleBucket(start, 'donor__gender', { key: 'Female', doc_count: 1 });
  assert.deepEqual(selectedKeys(ticked, 'donor.gender'), ['Male', 'Female']);
  assert.deepEqual(toggleBucket(ticked, 'donor.gender', 'Female'), before);
  assert.deepEqual(start, before);
  assert.equal(toggleBucket(toggleBucket(null, 'sex', ''), 'sex', ''), null);
});

test('a ticked key is literal, while a hand-written pattern beside it stays one', () => {
  const pattern = leaf('in', 'allele', ['HLA-B*']);
  const ticked = toggleBucket(pattern, 'allele', 'HLA-A*02:01');
  const literal = leaf('in', 'allele', ['HLA-A*02:01'], { literal: true });
  assert.deepEqual(ticked, and(or(literal, pattern)));
  assert.deepEqual(toggleBucket(ticked, 'allele', 'HLA-A*02:01'), and(pattern));
});

test('a range replaces the one before, and null removes it', () => {
  const first = setRange(and(other, leaf('gt', 'age', 3)), 'age', { min: 0, max: 10 });
  assert.deepEqual(first, and(other, leaf('between', 'age', [0, 10])));
  const second = setRange(first, 'age', { to: 0 });
  assert.deepEqual(selectedRange(second, 'age'), { to: 0 });
  assert.deepEqual(setRange(second, 'age', null), and(other));

  const bucket = { key: '0', from: 0, to: 10 };
  assert.equal(toggleBucket(toggleBucket(null, 'age', bucket), 'age', bucket), null);

  const any = { key: '*-*', unbounded: true };
  const anyAge = toggleBucket(null, 'age', any);
  assert.equal(toggleBucket(anyAge, 'age', any), null);
  assert.deepEqual(toggleBucket(anyAge, 'age', bucket), toggleBucket(null, 'age', bucket));
});

test('a range that is read back and set again keeps each bound, included or not', () => {
  for (const [start, end] of [['gt', 'lt'], ['gt', 'lte'], ['gt'], ['gte'], ['lt'], ['lte']]) {
    const filters = and(other, leaf(start, 'age', 3), ...(end ? [leaf(end, 'age', 9)] : []));
    assert.deepEqual(setRange(filters, 'age', selectedRange(filters, 'age')), filters);
  }
  const narrower = and(leaf('gt', 'age', 3), leaf('lt', 'age', 9));
  assert.deepEqual(toggleBucket(narrower, 'age', { key: '*-9', to: 9 }), and(leaf('lt', 'age', 9)));
});

test('clearField removes ticks and ranges of that field alone', () => {
  const filters = setRange(toggleBucket(other, 'age', '__missing__'), 'age', { min: 1 });
  assert.deepEqual(clearField(filters, 'age'), and(other));
});

test('filters survive a URL, and leave the rest of it alone', () => {
  const filters = toggleBucket(null, 'odd', 'a&b=#%+ 🧬*');
  const page = 'https://portal.example/explore?tab=files#top';
  const url = filtersToUrl(filters, page);
  assert.deepEqual(filtersFromUrl(url), filters);
  assert.equal(filtersToUrl(null, url), page);
  assert.equal(filtersFromUrl(page), null);
  assert.throws(() => filtersFromUrl(url.slice(0, -20)), { code: 'invalid_request' });
});

test('the helpers read older spellings, and leave those of other clauses alone', () => {
  const kept = leaf('>=', 'donor__age', 3);
  const filters = and(and(kept), { op: '==', content: { field: 'sex', value: 'F' } });
  assert.deepEqual(selectedKeys(filters, 'sex'), ['F']);
  assert.deepEqual(selectedRange(filters, 'donor.age'), { from: 3 });
  assert.deepEqual(toggleBucket(filters, 'sex', 'F'), and(kept));
  assert.deepEqual(helpers.filteredFields(filters), ['donor__age', 'sex']);
  assert.deepEqual(
    helpers.normalizeFilters(filters),
    and(leaf('gte', 'donor__age', 3), leaf('in', 'sex', 'F')),
  );
  assert.equal(helpers.normalizeFilters({}), null);
  const has = (content) => ({ op: 'has', content });
  assert.deepEqual(helpers.normalizeFilters(has(kept)), and(has(leaf('gte', 'donor__age', 3))));
  assert.deepEqual(helpers.filteredFields(has(kept)), ['donor__age']);
  assert.deepEqual(setRange(has(kept), 'donor.age', null), and(has(kept)));
  assert.equal(clearField(not(leaf('in', 'sex', ['F'])), 'sex'), null);
});

test('a normalised filter selects what the engine selects for the original', async (t) => {
  const { createLocalIndex } = await import('../../dist/local.js');
  const local = await createLocalIndex();
  await local.load([1, 2, 2, 3, 3, 3, 3].map((n) => ({ a: { n }, word: `w${n}` })));
  const federation = await helpers.createFederation({ local });
  t.after(() => federation.close());
  const aliases = ['=', '==', '===', '!=', '!==', '>', '>=', '<', '<='];
  for (const filters of [
    ...aliases.map((op) => ({ op, content: { field: 'a__n', value: 2 } })),
    { op: 'wildcard', content: { fields: ['word'], value: '*3' } },
  ]) {
    const normal = helpers.normalizeFilters(filters);
    assert.notEqual(normal.content[0].op, filters.op);
    const results = await Promise.all(
      [filters, normal].map((f) => federation.query({ filters: f })),
    );
    assert.equal(results[0].total, results[1].total, filters.op);
  }
});
