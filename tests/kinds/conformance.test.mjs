// What every node kind must do alike. Arranger, OpenSearch and Guppy are real servers; Couchbase
// and AppSearch are stand-ins.
import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';
import { assertCounts } from '../support/assert-counts.mjs';
import { MISSING, NOT_AVAILABLE, directCount, directMatches } from '../support/direct-count.mjs';
import { randomFilters } from '../support/random.mjs';
import { directOrder, types, valuesOf, wordsOf } from './support/catalogue.mjs';
import { dataset, datasetOf, kinds, recordsOf, startEveryKind } from './support/every-kind.mjs';
import { assertComplete, namesOf, walk } from './support/paging.mjs';

const clause = (op, fieldName, value) => ({ op, content: { fieldName, value } });
const and = (...content) => ({ op: 'and', content });
const order = (...keys) =>
  keys.map((key) => ({ field: key.replace('-', ''), direction: key[0] === '-' ? 'DESC' : 'ASC' }));
const facets = ['colour', 'tags', 'open', 'owner__name'];

let network;
before(async () => (network = await startEveryKind()));
after(() => network?.stop());

for (const [id, can] of Object.entries(kinds)) {
  describe(id, () => {
    const own = datasetOf([id]);
    const records = recordsOf(id);
    const holds = (name) => !can.lacks?.includes(/[a-z]+/.exec(name)[0]);
    const ownTypes = Object.entries(types).filter(([name]) => holds(name));
    const assertFails = ({ complete, nodes: [node], hits = [] }) =>
      assert.deepEqual([complete, node.status, hits], [false, 'ERROR', []]);
    let federation;
    before(async () => (federation = await network.federate([id])));

    test('discovers the fields and their types', async () => {
      const found = (await federation.fields()).filter(({ name }) => name !== 'id');
      const ours = (type) => (['integer', 'long', 'double'].includes(type) ? 'number' : type);
      assert.deepEqual(
        Object.fromEntries(found.map(({ name, type }) => [name, type])),
        Object.fromEntries(ownTypes.map(([name, type]) => [name, ours(type)])),
      );
    });

    test('finds records by the ids of their hits, or lacks the field _id', async () => {
      const ids = clause('in', '_id', ['r1', 'r4', 'none']);
      const { total, undecided, complete } = await federation.query({ filters: ids });
      assert.deepEqual(
        [total, undecided, complete],
        can.ids ? [2, 0, true] : [0, records.length, true],
      );
      if (!can.ids) return;
      const { hits } = await federation.search({ filters: ids, fields: ['tenant'] });
      assert.deepEqual(hits.map((hit) => hit.id).sort(), ['r1', 'r4']);
      const others = await federation.query({ filters: clause('not-in', '_id', ['r1']) });
      assert.equal(others.total, records.length - 1);
    });

    test('counts what a filter selects, and refuses by name only what it cannot express', async () => {
      const nextFilter = randomFilters(own, 5, {
        fields: Object.keys(types).filter((name) => name !== 'body' && holds(name)),
      });
      const isOnOwnField = ({ content }) => holds(content.fieldName);
      const plain = [
        clause('in', 'open', [true]),
        clause('not-in', 'colour', ['red']),
        clause('gt', 'price', -1),
        clause('lte', 'created', '1985-11-05'),
      ].filter(isOnOwnField);
      // Every kind must answer each of these, and each selects some records but not all.
      const basic = [
        ...plain,
        clause('in', 'colour', ['Red', '🧬', 'say "hi"']),
        clause('in', 'tags', ['w', 'x']),
        clause('in', 'size', [2 ** 40, 7]),
        clause('between', 'pages', [0, 3]),
        clause('gte', 'created', '1976-05-03'),
        clause('not-in', 'owner.name', ['Ada', 'Bo']),
      ].filter(isOnOwnField);
      for (const filters of basic) {
        const { total } = directCount(own, { filters });
        assert.ok(total > 0 && total < records.length, JSON.stringify(filters));
      }
      const random = Array.from({ length: 20 }, nextFilter).filter(
        (filters) => can.numbers || !JSON.stringify(filters).includes(NOT_AVAILABLE),
      );
      assert.ok(random.length >= 10);
      for (const filters of [null, and(...plain), ...basic, ...random]) {
        const request = { filters, aggregations: can.facets ? facets.filter(holds) : [] };
        const result = await federation.query(request);
        if (can.refusesFilters && random.includes(filters) && !result.complete) {
          assertFails(result);
          assert.equal(result.nodes[0].reason, 'unsupported');
        } else {
          assertCounts(assertComplete(result), directCount(own, request), request);
        }
      }
    });

    test('shows what it cannot count as not available', async () => {
      const request = {
        aggregations: { colour: { top: 2 }, price: { stats: true, histogram: { interval: 1 } } },
      };
      const { colour, price } = assertComplete(await federation.query(request)).aggregations;
      const expected = directCount(own, request).aggregations;
      const absent = { buckets: [{ key: NOT_AVAILABLE, doc_count: records.length }] };
      assertCounts(colour, can.facets ? expected.colour : absent);
      assertCounts(price, can.numbers ? expected.price : { notAvailable: records.length });
    });

    test('pages both ways through ties and missing values, by every type', async () => {
      for (const keys of [
        ['colour'],
        ['-tags', 'price'],
        ['open', '-created'],
        ['-pages', 'size'],
        ['-size', '-price'],
        ['created', 'pages'],
      ]) {
        const request = { orderBy: order(...keys.filter(holds)), fields: [] };
        const expected = directOrder({ [id]: records }, request.orderBy);
        const size = Math.ceil(records.length / 7);
        assert.deepEqual(await walk(federation, request, size), expected, `${keys}`);
        assert.deepEqual(
          await walk(federation, request, size, { backward: true }),
          expected,
          `${keys}`,
        );
      }
    });

    test('returns fields with their types', async () => {
      const { hits } = assertComplete(await federation.search({ first: 100 }));
      assert.equal(hits.length, records.length);
      for (const hit of hits) {
        const record = records.find((each) => each.id === hit.id);
        for (const field of Object.keys(types)) {
          assert.deepEqual([hit.fields[field] ?? []].flat(), valuesOf(record, field), field);
        }
      }
    });

    test('matches the text that it can, in hits and facets alike, and fails on the rest', async () => {
      const cases = {
        word: ['river stone', (words) => words.includes('river') && words.includes('stone')],
        prefix: ['River*', (words) => words.some((word) => word.startsWith('river'))],
        phrase: ['"b stone"', (words) => words.join(' ').includes('b stone')],
        fuzzy: ['towar~', (words) => words.includes('tower')],
      };
      for (const [match, [text, isMatch]] of Object.entries(cases)) {
        const request = { aggregations: can.facets ? ['open'].filter(holds) : [] };
        const result = await federation.search({ ...request, text, first: 100 });
        if (!can.matches.includes(match)) {
          assertFails(result);
          continue;
        }
        const found = records.filter(({ body }) => isMatch(wordsOf(body)));
        assert.ok(found.length > 0, text);
        assert.deepEqual(
          namesOf(assertComplete(result)).sort(),
          directOrder({ [id]: found }, []),
          text,
        );
        assertCounts(
          result,
          directCount({ nodes: [{ ...own.nodes[0], records: found }] }, request),
        );
        assert.equal(result.maxScore, can.scores ? result.hits[0].score : null);
      }
    });

    if (can.highlights) {
      test('highlights as plain text with ranges', async () => {
        const { hits } = await federation.search({
          text: 'café',
          highlight: true,
          fields: ['body'],
        });
        assert.ok(hits.length > 0);
        for (const { fields, highlights } of hits) {
          const [{ text, ranges }] = highlights.body;
          assert.equal(text, fields.body);
          assert.deepEqual(
            ranges.map((range) => text.slice(...range)),
            fields.body.match(/café/g),
          );
        }
      });
    }

    test('joins its fixed filter to every request', async () => {
      const filter = clause('in', 'tenant', ['ours']);
      const confined = await network.federate([id], { filter });
      const request = { filters: clause('in', 'tenant', ['theirs']), aggregations: ['tenant'] };
      const { total, hits, aggregations } = assertComplete(await confined.search(request));
      const ours = directMatches(own, filter);
      assert.deepEqual([total, hits], [0, []]);
      assert.deepEqual(aggregations.tenant.buckets, [
        { key: can.facets ? 'ours' : NOT_AVAILABLE, doc_count: ours[id].length },
      ]);
      assert.deepEqual(await walk(confined, {}, 50), directOrder(ours, []));
    });

    test('follows fieldMap and valueMap in hits and their order', async () => {
      const mapped = await network.federate([id], {
        fieldMap: { cost: 'price', 'held.by': 'tenant' },
        valueMap: { 'held.by': { ours: 'us' } },
      });
      const { hits } = await mapped.search({
        orderBy: order('-cost'),
        fields: ['cost', 'held__by'],
        first: 1,
      });
      const [first] = directOrder({ [id]: records }, order('-price'));
      const { price, tenant } = records.find((record) => `${id}/${record.id}` === first);
      assert.deepEqual(hits[0].fields, {
        cost: price,
        held__by: tenant === 'ours' ? 'us' : tenant,
      });
      const sorted = await mapped.search({ orderBy: order('held.by'), first: 100 });
      if (can.refusesFilters && !sorted.complete) {
        assertFails(sorted);
        assert.equal(sorted.nodes[0].reason, 'unsupported');
      } else {
        // "ours" comes before "theirs", and "us" after it.
        const expected = directOrder({ [id]: records }, order('-tenant'));
        assert.deepEqual(namesOf(assertComplete(sorted)), expected);
      }
    });

    test('only counts without records: true', async () => {
      const text = holds('body') ? 'river' : undefined;
      const result = await (await network.federate([id], { records: false })).search({ text });
      const expected = records.filter(({ body }) => !text || wordsOf(body).includes(text)).length;
      assert.deepEqual([result.hits, result.totalCount, result.nodes[0].hits], [[], 0, expected]);
    });
  });
}

describe('all kinds together', () => {
  const ids = Object.keys(kinds);

  test('a facet means the same on each: missing values, booleans and its own filter', async () => {
    const counting = ids.filter((id) => kinds[id].facets);
    const federation = await network.federate(counting);
    for (const filters of [clause('in', 'open', ['false']), clause('in', 'colour', [MISSING])]) {
      const request = {
        filters,
        aggregations: Object.fromEntries(facets.map((name) => [name, { byNode: true }])),
      };
      assertCounts(
        assertComplete(await federation.query(request)),
        directCount(datasetOf(counting), request),
      );
    }
  });

  test('their hits interleave in one order, by cursor and by offset', async () => {
    const federation = await network.federate(ids);
    const filters = clause('gte', 'pages', 0);
    for (const orderBy of [order('-created', 'colour'), order('open', '-price', 'size')]) {
      const request = { filters, orderBy, fields: [] };
      const expected = directOrder(directMatches(dataset, filters), orderBy);
      assert.deepEqual(await walk(federation, request, 31), expected);
      assert.deepEqual(await walk(federation, request, 31, { backward: true }), expected);
      assert.deepEqual(
        namesOf(await federation.search({ ...request, offset: 90, first: 9 })),
        expected.slice(90, 99),
      );
    }
  });

  test('relevance pages the same both ways', async () => {
    const federation = await network.federate(ids.filter((id) => kinds[id].matches.length > 0));
    for (const ranking of ['rank', 'score']) {
      const request = { text: 'river', fields: [], ranking, weights: { couchbase: 1.05 } };
      const expected = namesOf(await federation.search({ ...request, first: 1000 }));
      assert.deepEqual(await walk(federation, request, 17), expected);
      assert.deepEqual(await walk(federation, request, 17, { backward: true }), expected);
    }
  });
});
