// The opensearch kind on indices as operators leave them, against a real server.
import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { createFederation } from '../../dist/index.js';
import { dropIndex, loadIndex, loadScratchIndex, startOpenSearch } from '../servers/index.mjs';
import { MISSING, NOT_AVAILABLE } from '../support/direct-count.mjs';
import { createRandom } from '../support/random.mjs';

let server;
before(async () => (server = await startOpenSearch()));
after(() => server?.stop());

const clause = (op, fieldName, value) => ({ op, content: { fieldName, value } });
const not = (...content) => ({ op: 'not', content });
const pairs = ({ buckets }) => buckets.map(({ key, doc_count }) => [key, doc_count]);
const recordsOf = (field, values) => values.map((value) => ({ [field]: value }));
const keyword = { type: 'keyword' };
const long = `Withdrawn ${'x'.repeat(290)}`;

const load = (properties, records, { settings, shards, ...more } = {}) =>
  loadIndex(server.url, 'untidy', { mappings: { properties, ...more }, records, settings, shards });

/** Each node is an index's name, or its settings. */
async function federate(t, nodes, options) {
  const network = nodes.map((node, i) => ({
    displayName: 'ab'[i],
    kind: 'opensearch',
    url: server.url,
    records: true,
    ...(typeof node === 'string' ? { index: node } : node),
  }));
  const federation = await createFederation({ network, ...options });
  t.after(() => federation.close());
  return federation;
}

/** The total alone if it is exact, and otherwise with its upper bound. */
async function totalOf(federation, filters) {
  const { total, atMost, exact, nodes } = await federation.query({ filters });
  assert.deepEqual(
    nodes.flatMap(({ errors }) => errors || []),
    [],
  );
  return exact ? total : [total, atMost];
}

const facetOf = async (federation, field, options = {}) =>
  (await federation.query({ aggregations: { [field]: options } })).aggregations[field];

/** A fetch for an account that may not call the paths that match. */
const refusing = (paths, status = 403) => ({
  retries: 0,
  fetch: (url, init) => (paths.test(url) ? Response.json({}, { status }) : fetch(url, init)),
});
const onlyReading = refusing(/\?filter_path=\*\.aliases/);
const onlySearching = refusing(/filter_path/);

async function send(method, path, body) {
  const headers = { 'Content-Type': 'application/json' };
  const response = await fetch(server.url + path, { method, headers, body: JSON.stringify(body) });
  assert.ok(response.ok, await response.text());
}

const statuses = recordsOf('status', [
  ...Array(4).fill('Withdrawn'),
  ...Array(3).fill('Active'),
  'Not withdrawn',
  '',
  undefined,
]);
const withdrawn = clause('in', 'status', ['Withdrawn']);

test('a twin of any name serves clauses, facets, order and the fixed filter, exactly', async (t) => {
  const fields = { folded: { ...keyword, normalizer: 'lowercase' }, whole: keyword };
  const dynamic = await load({}, statuses);
  for (const [node, options] of [
    [{ index: dynamic }],
    [{ index: dynamic }, onlyReading],
    [{ index: dynamic }, onlySearching],
    [{ index: dynamic, fields: { status: 'keyword' } }],
    [{ index: await load({ status: { type: 'text', fields } }, statuses) }],
  ]) {
    const federation = await federate(t, [node], options);
    assert.equal(await totalOf(federation, withdrawn), 4);
    assert.equal(await totalOf(federation, clause('in', 'status', [MISSING])), 1);
    assert.equal(await totalOf(federation, clause('not-in', 'status', ['With*'])), 6);
    const facet = await facetOf(federation, 'status', { top: 2 });
    assert.deepEqual(
      [facet.exact, pairs(facet).join(' ')],
      [true, `Withdrawn,4 Active,3 ${MISSING},1`],
    );

    const confined = await federate(t, [{ ...node, filter: not(withdrawn) }], options);
    const found = await confined.search({ orderBy: [{ field: 'status', direction: 'DESC' }] });
    assert.deepEqual(
      [found.exact, found.hits.map(({ fields }) => fields.status)],
      [true, ['Not withdrawn', 'Active', 'Active', 'Active', '', undefined]],
    );
    assert.equal((await federation.search({ text: 'withdrawn' })).total, 5);
  }
});

test("text with a twin joins another node's keyword, and text without one is lacking", async (t) => {
  const plain = await load({ status: keyword }, statuses);
  const both = await federate(t, [await load({}, statuses), plain]);
  const [status] = await both.fields();
  assert.deepEqual(status, { name: 'status', type: 'keyword', nodes: ['a', 'b'] });
  assert.equal(await totalOf(both, withdrawn), 8);

  const index = await load({ status: { type: 'text' } }, statuses);
  for (const fields of [undefined, { status: 'keyword' }]) {
    const words = await federate(t, [{ index, fields }, plain]);
    const { total, nodes } = await words.query({ filters: withdrawn });
    assert.deepEqual([total, nodes[0].missingFields], [4, ['status']]);
    const confined = await federate(t, [{ index, fields, filter: not(withdrawn) }]);
    const found = await confined.search();
    assert.deepEqual([found.complete, found.hits], [false, []]);
  }
});

test('a value too long to index is not missing, and passes no fixed filter', async (t) => {
  const records = recordsOf('status', ['Active', 'Active', long, undefined]);
  const twinned = await load({}, records);
  const limited = await load({ status: { ...keyword, ignore_above: 256 } }, records);
  for (const [index, options, missing] of [
    [twinned, {}, 1],
    [twinned, onlySearching, 1],
    [limited, {}, [0, 2]],
    [limited, onlyReading, [0, 2]],
  ]) {
    const federation = await federate(t, [index], options);
    assert.equal(await totalOf(federation, clause('not-in', 'status', ['Active'])), 2);
    assert.deepEqual(await totalOf(federation, clause('in', 'status', [MISSING])), missing);
    const [least, most] = await totalOf(federation, clause('in', 'status', [long]));
    assert.ok(least === 0 && most >= 1);
    const { exact, causes, buckets } = await facetOf(federation, 'status');
    assert.deepEqual([exact, causes], [false, [{ code: 'unindexed', nodeId: 'a' }]]);
    assert.ok((buckets.find(({ key }) => key === MISSING)?.doc_count ?? 0) <= 1);

    for (const value of [long, 'Withdrawn*']) {
      const filter = clause('not-in', 'status', [value]);
      const found = await (await federate(t, [{ index, filter }], options)).search();
      assert.ok(!found.exact && found.hits.every(({ fields }) => fields.status !== long));
    }
  }
});

test('nor does a long value that lies in a list beside a short one', async (t) => {
  const records = recordsOf('status', [['Active'], ['Active', long], ['Not withdrawn']]);
  for (const value of [long, 'Withdrawn*', '*ithdrawn x*']) {
    const filter = clause('not-in', 'status', [value]);
    const found = await (await federate(t, [{ index: await load({}, records), filter }])).search();
    assert.deepEqual([found.exact, found.hits.map(({ id }) => id)], [false, ['0', '2']], value);
  }
  // Without words, nothing shows that value.
  const index = await load({ status: { ...keyword, ignore_above: 256 } }, records);
  const filter = clause('not-in', 'status', ['Withdrawn*']);
  const { nodes } = await (await federate(t, [{ index, filter }])).query();
  assert.match(nodes[0].errors, /not indexed past 256 characters/);
});

test('records indexed before their twin was mapped are in doubt', async (t) => {
  const mappings = { properties: { status: { type: 'text' } } };
  const index = await loadScratchIndex(server.url, { mappings, records: statuses });
  t.after(() => dropIndex(server.url, index));
  const status = { type: 'text', fields: { raw: keyword } };
  await send('PUT', `/${index}/_mapping`, { properties: { status } });
  assert.deepEqual(await totalOf(await federate(t, [index]), not(withdrawn)), [5, 10]);
});

test('a malformed number is neither missing nor out of range', async (t) => {
  const records = recordsOf('age', [20, 70, '80 years', undefined]);
  const lenient = { type: 'integer', ignore_malformed: true };
  const settings = { 'mapping.ignore_malformed': true };
  for (const [index, options] of [
    [await load({ age: lenient }, records)],
    [await load({ age: { type: 'integer' } }, records, { settings })],
    [await load({ age: lenient }, records), onlySearching],
  ]) {
    const federation = await federate(t, [index], options);
    assert.deepEqual(await totalOf(federation, clause('gte', 'age', 65)), [1, 2]);
    assert.deepEqual(await totalOf(federation, not(clause('gte', 'age', 65))), [2, 3]);
    const { exact, missing, stats } = await facetOf(federation, 'age');
    assert.deepEqual([exact, missing, stats.count], [false, 1, 2]);
  }
});

test('a tick selects what its bucket counts, whichever node has a normalizer', async (t) => {
  const records = recordsOf('sex', ['Female', 'Female', 'female']);
  const index = await load({ sex: { ...keyword, normalizer: 'lowercase' } }, records);
  const federation = await federate(t, [index, await load({ sex: keyword }, records)]);
  assert.equal(pairs(await facetOf(federation, 'sex')).join(' '), 'female,4 Female,2');
  assert.equal(await totalOf(federation, clause('in', 'sex', ['female'])), 4);
  assert.equal(await totalOf(federation, clause('in', 'sex', ['Female'])), 2);

  for (const [op, total] of Object.entries({ in: 3, 'not-in': 0 })) {
    const confined = await federate(t, [{ index, filter: clause(op, 'sex', ['Female']) }]);
    assert.equal(await totalOf(confined), total);
  }
});

test('rounded numbers have the keys that were written, and finer clauses are in doubt', async (t) => {
  const records = recordsOf('n', [0.07, 0.57, 0.7, 0.7]);
  for (const n of [{ type: 'half_float' }, { type: 'scaled_float', scaling_factor: 100 }]) {
    const federation = await federate(t, [await load({ n }, records)]);
    assert.equal(
      pairs(await facetOf(federation, 'n', { top: 5 })).join(' '),
      '0.7,2 0.07,1 0.57,1',
    );
    const { min, max } = (await facetOf(federation, 'n')).stats;
    assert.deepEqual([min, max], [0.07, 0.7]);
    for (const value of [0.07, 0.57, 0.7]) {
      const where = (holds) => records.filter((record) => holds(record.n)).length;
      for (const [op, total] of Object.entries({
        lt: where((held) => held < value),
        lte: where((held) => held <= value),
        gt: where((held) => held > value),
        gte: where((held) => held >= value),
        in: where((held) => held === value),
      })) {
        assert.equal(await totalOf(federation, clause(op, 'n', value)), total, `${op} ${value}`);
      }
    }
    assert.deepEqual(await totalOf(federation, clause('in', 'n', [0.70011])), [0, 2]);
    assert.deepEqual(await totalOf(federation, clause('lt', 'n', 0.70011)), [2, 4]);
    assert.equal(await totalOf(federation, clause('between', 'n', [-1e30, 1e30])), 4);
  }
  const mixed = [
    await load({ n: { type: 'float' } }, records),
    await load({ n: { type: 'double' } }, records),
  ];
  const facet = await facetOf(await federate(t, [mixed.join()]), 'n', { top: 1 });
  assert.deepEqual(pairs(facet), [['0.7', 4]]);
});

test('aliases of fields, null_value and fields that are not indexed or not listable', async (t) => {
  const properties = {
    status: { type: 'text', fields: { raw: keyword } },
    state: { type: 'alias', path: 'status' },
    note: { ...keyword, ignore_above: 12 },
    remark: { type: 'alias', path: 'note' },
    code: { type: 'text', index: false, fields: { raw: keyword } },
    site: { ...keyword, doc_values: false },
    consent: { ...keyword, null_value: 'unknown' },
  };
  const records = [
    { status: 'Withdrawn', note: 'ok', code: 'A 1', site: 'Lyon', consent: null },
    { status: 'Active', note: 'far too long a note', code: 'B 2', site: 'Porto' },
  ];
  const federation = await federate(t, [await load(properties, records)]);
  for (const [field, value] of Object.entries({
    state: 'Withdrawn',
    remark: 'ok',
    code: 'A 1',
    site: 'Lyon',
    consent: 'unknown',
  })) {
    assert.equal(await totalOf(federation, clause('in', field, [value])), 1, field);
  }
  assert.deepEqual(await totalOf(federation, clause('in', 'remark', [MISSING])), [0, 1]);
  assert.deepEqual(pairs(await facetOf(federation, 'site')), [[NOT_AVAILABLE, 2]]);
  const { hits } = await federation.search({ text: 'active', fields: ['state', 'remark'] });
  assert.deepEqual(hits[0].fields, { state: 'Active', remark: 'far too long a note' });
});

test('indices that differ on a field give right counts, bounds, or lack it', async (t) => {
  const plain = await load({ status: keyword }, statuses);
  const dynamic = await load({}, statuses);
  const without = await load({}, [{ other: 1 }]);
  const unmapped = await load({}, [{ status: 'Withdrawn' }], { dynamic: false });
  const over = (...indices) => federate(t, [indices.join()]);
  assert.equal(await totalOf(await over(plain, without), not(withdrawn)), 7);
  assert.equal(await totalOf(await over(dynamic, without), not(withdrawn)), 7);
  assert.deepEqual(await totalOf(await over(plain, unmapped), not(withdrawn)), [6, 7]);
  assert.deepEqual(await totalOf(await over(dynamic, unmapped), withdrawn), [4, 5]);
  const names = (await (await over(plain, dynamic, without)).fields()).map(({ name }) => name);
  assert.deepEqual(names, ['other']);
});

test('a node too busy to give its mappings fails, and is not counted without them', async (t) => {
  const federation = await federate(t, [await load({}, statuses)], refusing(/filter_path/, 503));
  assert.equal((await federation.query()).nodes[0].reason, 'http');
});

test('two nodes that read the same records of one index are refused', async (t) => {
  const index = await loadScratchIndex(server.url, { records: statuses });
  t.after(() => dropIndex(server.url, index));
  const only = (status) => ({ filter: { term: { 'status.keyword': status } } });
  const aliases = {
    all: {},
    active: only('Active'),
    same: only('Active'),
    left: only('Withdrawn'),
  };
  for (const [name, body] of Object.entries(aliases)) {
    await send('PUT', `/${index}/_alias/${name}-${index}`, body);
  }
  const [all, active, same, left] = Object.keys(aliases).map((name) => `${name}-${index}`);
  const elsewhere = { index, url: server.url.replace('127.0.0.1', 'localhost') };
  for (const [nodes, options] of [
    [[index, all]],
    [[index, all], onlyReading],
    [[index, `${index}*`]],
    [[all, active]],
    [[active, same]],
    [[index, elsewhere]],
  ]) {
    await assert.rejects((await federate(t, nodes, options)).query(), /twice/, `${nodes}`);
  }
  assert.equal(await totalOf(await federate(t, [active, left])), 7);
  assert.equal(await totalOf(await federate(t, [active, left], onlyReading)), 7);
  const apart = [
    { index, filter: withdrawn },
    { index: all, filter: not(withdrawn) },
  ];
  assert.equal(await totalOf(await federate(t, apart)), 10);
});

test('a record without children is missing, so that each record is in some bucket', async (t) => {
  const samples = { type: 'nested', properties: { type: keyword } };
  const records = recordsOf('samples', [[{ type: 'DNA' }], [{ type: 'RNA' }], [{}], [], undefined]);
  const federation = await federate(t, [await load({ samples }, records)]);
  const facet = await facetOf(federation, 'samples.type');
  assert.deepEqual([facet.exact, pairs(facet).join(' ')], [true, `DNA,1 RNA,1 ${MISSING},3`]);
  assert.equal(await totalOf(federation, clause('in', 'samples.type', [MISSING])), 3);
  assert.equal(await totalOf(federation, clause('not-in', 'samples.type', ['RNA'])), 4);
});

test('under random filters the truth lies within every bound, and equals each exact count', async (t) => {
  const { int, pick, maybe, list, chance } = createRandom(13);
  const texts = ['a', 'b', 'a b', 'ab', long, `b ${long}`];
  const ageOf = () => (chance(0.1) ? `${int(0, 9)} years` : int(0, 9));
  const record = () => ({
    twin: maybe(0.8, () => pick(texts)),
    cut: maybe(0.8, () => pick(texts)),
    age: maybe(0.8, ageOf),
    kids: list(1, 2, () => ({ name: pick(texts) })),
  });
  const [seen, unseen] = [60, 5].map((length) => Array.from({ length }, record));
  const properties = {
    cut: { ...keyword, ignore_above: 256 },
    age: { type: 'integer', ignore_malformed: true },
    kids: { type: 'nested' },
  };
  const index = await load(properties, seen, { shards: 3 });
  const blind = await load({}, unseen, { dynamic: false });

  const valuesOf = (held, field) =>
    field === 'kids.name' ? held.kids.map(({ name }) => name) : [held[field] ?? []].flat();
  // Each is a filter and its meaning.
  function randomClause() {
    const field = pick(['twin', 'cut', 'kids.name', 'age']);
    const some = (holds) => (held) => valuesOf(held, field).some(holds);
    if (chance(0.2)) return [clause('in', field, [MISSING]), (held) => !some(() => true)(held)];
    const [bound, value] = [int(0, 9), pick(texts)];
    if (field === 'age')
      return [clause('gte', field, bound), some((age) => parseInt(age) >= bound)];
    if (chance(0.3)) return [clause('in', field, ['b*']), some((text) => text.startsWith('b'))];
    return [clause('in', field, [value]), some((text) => text === value)];
  }
  function randomFilter(depth) {
    if (depth === 0 || chance(0.3)) return randomClause();
    const op = pick(['and', 'or', 'not']);
    const parts = list(1, 2, () => randomFilter(depth - 1));
    const count = (held) => parts.filter(([, holds]) => holds(held)).length;
    const holds = (held) =>
      ({ and: count(held) === parts.length, or: count(held) > 0, not: count(held) === 0 })[op];
    return [{ op, content: parts.map(([filter]) => filter) }, holds];
  }

  const aggregations = {
    twin: {},
    cut: { top: 2 },
    'kids.name': {},
    age: { histogram: { interval: 5 } },
  };
  for (const [name, records] of [
    [index, seen],
    [`${index},${blind}`, [...seen, ...unseen]],
  ]) {
    const federation = await federate(t, [name]);
    let answered = 0;
    for (let i = 0; i < 30; i++) {
      const [filters, holds] = randomFilter(2);
      const within = (truth, least, { atMost = least }) =>
        assert.ok(
          least <= truth && truth <= atMost,
          JSON.stringify([truth, least, atMost, filters]),
        );
      const matches = records.filter(holds);
      const request = { filters, aggregations, aggregations_filter_themselves: true, first: 100 };
      const result = await federation.search(request);
      assert.ok(result.complete, result.nodes[0].errors);
      within(matches.length, result.total, result);
      assert.ok(result.hits.length === result.total);
      answered += result.total;
      for (const field of ['twin', 'cut', 'kids.name']) {
        for (const bucket of result.aggregations[field].buckets) {
          const isIn = (values) =>
            bucket.key === MISSING ? !values.length : values.includes(bucket.key);
          within(
            matches.filter((held) => isIn(valuesOf(held, field))).length,
            bucket.doc_count,
            bucket,
          );
        }
      }
      for (const bucket of result.aggregations.age.histogram.buckets) {
        const isIn = ({ age }) => parseInt(age) >= bucket.from && parseInt(age) < bucket.to;
        within(matches.filter(isIn).length, bucket.doc_count, bucket);
      }
    }
    assert.ok(answered > 100);
  }
});
