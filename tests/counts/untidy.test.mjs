// Random requests on indices as operators leave them. The truth lies within every bound, and equals
// every exact count.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { after, test } from 'node:test';
import { createFederation } from '../../dist/index.js';
import { ensureIndex } from '../servers/indices.mjs';
import { dropIndex, mappingsOf, startArranger, startOpenSearch } from '../servers/index.mjs';
import { assertWithinBounds, doubtsOf } from '../support/assert-bounds.mjs';
import { directCount } from '../support/direct-count.mjs';
import { createRandom, randomFilters } from '../support/random.mjs';
import { seed } from './checks.mjs';

const opensearch = await startOpenSearch();
const cleanups = [];
after(async () => {
  await Promise.all(cleanups.map((cleanup) => cleanup()));
  await opensearch.stop();
});

async function post(path, lines) {
  const body = lines.map((line) => `${JSON.stringify(line)}\n`).join('');
  const headers = { 'Content-Type': 'application/json' };
  const reply = await (
    await fetch(`${opensearch.url}/${path}`, { method: 'POST', headers, body })
  ).json();
  assert.ok(!reply.error && !reply.errors, JSON.stringify(reply).slice(0, 500));
}

/** An alias over some indices. `place` gives a record's index by number, and its routing. */
async function createAlias({ indices = 1, place = () => [0], ...definition }) {
  const alias = `untidy-${randomUUID()}`;
  const names = Array.from({ length: indices }, (_, i) => `${alias}-${i}`);
  for (const name of names) await ensureIndex(opensearch.url, name, definition);
  cleanups.push(() => dropIndex(opensearch.url, names.join()));
  await post('_aliases', [{ actions: [{ add: { indices: names, alias } }] }]);
  const target = (record) => {
    const [index, routing] = place(record);
    return { _index: names[index], _id: record.key, routing };
  };
  const write = (added, removed = []) =>
    post('_bulk?refresh', [
      ...removed.map((record) => ({ delete: target(record) })),
      ...added.flatMap((record) => [{ index: target(record) }, record]),
    ]);
  return { alias, write };
}

async function settingsFor(kind, index) {
  if (kind === 'opensearch') return { kind, url: opensearch.url, index };
  const { graphqlUrl, documentType, stop } = await startArranger({
    opensearchUrl: opensearch.url,
    index,
  });
  cleanups.push(stop);
  return { graphqlUrl, documentType };
}

async function federate(t, settings) {
  const network = Object.entries(settings).map(([displayName, node]) => ({ displayName, ...node }));
  const federation = await createFederation({ network, timeoutMs: 120_000 });
  t.after(() => federation.close());
  return federation;
}

const { int, pick, maybe, list, skewed, chance } = createRandom(seed);
const drawRecord = () => ({
  key: `k${int(0, 1e9)}`,
  status: maybe(0.9, () => pick(['Withdrawn', 'Active', 'active', 'On hold'])),
  tags: list(0, 3, () => `Tag ${skewed(12)}`),
  note: maybe(0.5, () => (chance(0.05) ? 'long '.repeat(60) : pick(['Short', 'Terse']))),
  age: maybe(0.9, () => int(1, 95)),
  samples: maybe(0.8, () =>
    list(0, 2, () => ({ type: pick(['DNA', 'RNA']), depth: maybe(0.8, () => int(5, 60)) })),
  ),
});

const typesWith = (keyword, samples) => ({
  key: 'keyword',
  status: keyword,
  tags: keyword,
  note: keyword,
  age: 'long',
  ...(samples && { samples }),
  'samples.type': keyword,
  'samples.depth': 'long',
});
const tidy = mappingsOf(typesWith('keyword', 'nested'));
const lowered = (record) => ({ ...record, status: record.status?.toLowerCase() });

// `truth` is the mapping that the oracle reads the records by, and `seen` what the index makes of one.
const layouts = [
  { kind: 'opensearch', name: 'dynamic', truth: mappingsOf(typesWith('keyword')) },
  ...['opensearch', 'arranger'].flatMap((kind) => [
    {
      kind,
      name: 'normalized and cut short',
      mappings: mappingsOf({
        ...typesWith('keyword', 'nested'),
        status: { type: 'keyword', normalizer: 'lowercase' },
        note: { type: 'keyword', ignore_above: 256 },
      }),
      seen: lowered,
    },
    {
      kind,
      name: 'aliased and routed',
      mappings: tidy,
      indices: 2,
      shards: 2,
      place: ({ age = 0, status }) => [age % 2, status],
    },
  ]),
];

test('random requests on untidy nodes, with writes between them', async (t) => {
  const nodes = await Promise.all(
    layouts.map(async ({ kind, name, truth = tidy, seen = (record) => record, ...definition }) => {
      const { alias, write } = await createAlias(definition);
      const stored = list(80, 80, drawRecord);
      await write(stored);
      const settings = await settingsFor(kind, alias);
      return {
        nodeId: `${kind} ${name}`,
        mappings: truth,
        seen,
        write,
        settings,
        moments: [{ since: 0, stored }],
      };
    }),
  );
  const federation = await federate(
    t,
    Object.fromEntries(nodes.map((n) => [n.nodeId, n.settings])),
  );

  /** The records of each node when it answered. */
  const datasetOf = (statuses) => ({
    nodes: nodes.map((node) => {
      const { asOf = Infinity } = statuses.find(({ nodeId }) => nodeId === node.nodeId) ?? {};
      return {
        ...node,
        records: node.moments.findLast(({ since }) => since <= asOf).stored.map(node.seen),
      };
    }),
  });

  async function addDeleteAndChange(node) {
    const { stored } = node.moments.at(-1);
    const [removed, changed] = [stored.slice(0, 3), stored.slice(3, 10)];
    const added = [
      ...list(0, 6, drawRecord),
      ...changed.map(({ key }) => ({ ...drawRecord(), key })),
    ];
    await node.write(added, [...removed, ...changed]);
    node.moments.push({ since: Date.now(), stored: [...stored.slice(10), ...added] });
  }

  const fields = ['status', 'tags', 'note', 'age', 'samples.type', 'samples.depth'];
  const nextFilter = randomFilters(datasetOf([]), seed, { fields, depth: 1 });
  const choices = [
    ['status', { byNode: true }],
    ['tags', { top: 3 }],
    ['note', {}],
    ['samples.type', { cardinality: true }],
    ['age', { stats: true, histogram: { interval: 25 } }],
    ['samples.depth', { ranges: [{ to: 20 }, { from: 20 }] }],
  ];
  let filters = null;
  let exact = 0;
  for (let i = 0; i < 40; i++) {
    // The same filter with other facets is what mixes a cache's moments.
    if (chance(0.6)) filters = nextFilter();
    if (chance(0.4)) await addDeleteAndChange(pick(nodes));
    const request = { filters, aggregations: Object.fromEntries(list(1, 3, () => pick(choices))) };
    // The dynamic mapping has lost which values are one child's.
    if (JSON.stringify(filters).includes('pivot'))
      request.nodesFilter = nodes.slice(1).map((n) => n.nodeId);
    const result = await federation.query(request);
    assertWithinBounds(result, directCount(datasetOf(result.nodes), request), request);
    if (doubtsOf(result) === '') exact++;
    assert.doesNotMatch(doubtsOf(result), /inconsistent/, JSON.stringify(request));
  }
  assert.ok(exact >= 12, `only ${exact} results were exact`);
});

// Each index holds a value of its own 25 times, many others 10 times, and "shared" 9 times.
function scatteredGenes(others, asLists) {
  return [0, 1, 2, 3, 4].flatMap((part) => {
    const own = Array.from({ length: others }, (_, i) => `other-${part}-${i}`);
    const repeat = (length, gene) => Array.from({ length }, () => gene);
    const genes = [
      ...repeat(25, `own-${part}`),
      ...repeat(9, 'shared'),
      ...(asLists ? repeat(10, own) : own.flatMap((gene) => repeat(10, gene))),
    ];
    return genes.map((gene, i) => ({ key: `${part}-${i}`, part, gene }));
  });
}

for (const [shape, records, setting] of [
  ['in lists', scatteredGenes(1600, true), {}],
  ['declared single-valued', scatteredGenes(250, false), { singleValued: ['gene'] }],
]) {
  test(`the top value is found though every shard cuts it: ${shape}`, async (t) => {
    const mappings = mappingsOf({ key: 'keyword', gene: 'keyword', part: 'long' });
    const { alias, write } = await createAlias({
      mappings,
      indices: 5,
      place: ({ part }) => [part],
    });
    await write(records);
    for (const kind of ['arranger', 'opensearch']) {
      const federation = await federate(t, {
        [kind]: { ...(await settingsFor(kind, alias)), ...setting },
      });
      const { gene } = (await federation.query({ aggregations: { gene: { top: 2 } } }))
        .aggregations;
      assert.deepEqual(gene.buckets, [
        { key: 'shared', doc_count: 45 },
        { key: 'own-0', doc_count: 25 },
      ]);
      assert.equal(gene.exact, true);
    }
  });
}

test('leading values are proven on Arranger without its whole list', async (t) => {
  const { alias, write } = await createAlias({
    mappings: mappingsOf({ key: 'keyword', gene: 'keyword', part: 'long' }),
    indices: 5,
    place: ({ part }) => [part],
  });
  // Four shards cut "shared", which leads only with their 36 records.
  const leaders = [...Array(200).fill('shared'), ...Array(220).fill('second')];
  await write([
    ...scatteredGenes(1600, true),
    ...leaders.map((gene, i) => ({ key: `leader-${i}`, part: 0, gene })),
  ]);
  let longestReply = 0;
  const federation = await createFederation({
    network: [{ displayName: 'n', ...(await settingsFor('arranger', alias)) }],
    async fetch(url, init) {
      const response = await fetch(url, init);
      longestReply = Math.max(longestReply, (await response.clone().text()).length);
      return response;
    },
  });
  t.after(() => federation.close());
  const { gene } = (await federation.query({ aggregations: { gene: { top: 1 } } })).aggregations;
  assert.deepEqual([gene.buckets, gene.exact], [[{ key: 'shared', doc_count: 245 }], true]);
  assert.ok(longestReply < 100_000, `a reply of ${longestReply} bytes holds all 8,007 values`);
});

test('top of 70,000 unique values costs Arranger neither its total nor its other facets', async (t) => {
  const { alias, write } = await createAlias({
    mappings: mappingsOf({ key: 'keyword', codes: 'keyword', sex: 'keyword' }),
  });
  const codes = (row) => Array.from({ length: 700 }, (_, i) => `code-${row}-${i}`);
  await write(
    Array.from({ length: 100 }, (_, row) => ({ key: `${row}`, codes: codes(row), sex: 'F' })),
  );
  const federation = await federate(t, { big: await settingsFor('arranger', alias) });
  const { total, exact, aggregations } = await federation.query({
    aggregations: { codes: { top: 8 }, sex: {} },
  });
  assert.deepEqual([total, exact, aggregations.sex.exact], [100, true, true]);
  assert.deepEqual(aggregations.codes.causes, [{ code: 'cut_list', nodeId: 'big' }]);
  assert.deepEqual(
    aggregations.codes.buckets.map(({ doc_count, atMost }) => [doc_count, atMost]),
    Array(8).fill([1, undefined]),
  );
});
