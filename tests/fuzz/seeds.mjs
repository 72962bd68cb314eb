// The first inputs of each fuzz target. An input is a list of lines; objects are written as JSON.
// The comment on each target's function says what its lines mean.
import { localSeeds } from './local-seeds.mjs';
import { scripts } from './node-scripts.mjs';

const clause = (op, fieldName, value) => ({ op, content: { fieldName, value } });
const group = (op, ...content) => ({ op, content });

const filters = [
  group('and', clause('in', 'sex', ['F', 'M*', '__missing__']), clause('gte', 'seen', '2024-02')),
  group('or', clause('between', 'age', [1, 9.5]), group('not', clause('all', 'sex', ['F', 'M']))),
  {
    ...group('and', clause('some-not-in', 'samples.type', ['a']), clause('<', 'samples.depth', 4)),
    pivot: 'samples',
  },
  group(
    'and',
    { op: 'filter', content: { fieldNames: ['sex', 'note'], value: '*l?ng*' } },
    clause('not-in', 'alive', [true]),
    clause('in', 'size', ['-0.5']),
  ),
  { op: 'native', content: { kind: 'opensearch', query: { match_all: {} } } },
];

const aggregations = [
  { sex: { byNode: true, contains: 'f', cardinality: true }, alive: {} },
  { sex: { top: 1 } },
  { age: { stats: true, histogram: { interval: 10 }, ranges: [{ from: 0, to: 18, key: 'k' }] } },
  { seen: { histogram: { interval: 'month' } } },
  { age: { histogram: true }, seen: { histogram: true, ranges: [{ to: '2024-01-31' }] } },
  { 'samples.type': {} },
];

const has = (content) => ({ op: 'has', content });
const analyses = [
  { aggregations: { age: { stats: true, percentiles: [0, 50, 99.9], byNode: true } } },
  {
    aggregations: { sex: { aggregations: { age: { histogram: true, aggregations: ['alive'] } } } },
  },
  {
    count: 'donor',
    filters: group(
      'and',
      has(clause('in', 'sex', ['F'])),
      group('not', has(clause('<', 'age', 4))),
    ),
    aggregations: { alive: { top: 1 }, age: { percentiles: [50] } },
  },
];

// A plan needs as many answers as it has probes, so there is a reply of each length.
const anyAnswer = {
  count: 9,
  missing: 0,
  min: 1,
  max: 5.5,
  sum: 30,
  buckets: [
    { key: 1, count: 4 },
    { key: 5, count: 5 },
  ],
};
const fitsAnyProbe = [3, 3, 4, 4, 5, 5, 1, 2].map((length) => ({
  answers: Array(length).fill(anyAnswer),
}));

const orderBy = [{ field: 'age', direction: 'DESC' }, { field: 'seen' }];
const searches = [
  { orderBy, first: 2, fields: ['sex', 'age', 'samples.type'] },
  { text: 'lung', highlight: true, first: 1, offset: 1, weights: { a: 1.5 } },
  { orderBy, last: 2 },
];

const fts = {
  query: { match: 'lung', field: 'note' },
  size: 2,
  sort: ['-_score', { by: 'field', field: 'age', desc: true }, '_id'],
  facets: {
    0: { field: 'sex', size: 1 },
    r: { field: 'age', size: 2, numeric_ranges: [{ name: 'low', max: 9 }] },
  },
  ctl: { timeout: 500 },
};

function replySeeds(kind) {
  const { discovery, counts, hits, faults } = scripts[kind];
  return [
    [{ fields: {} }, discovery.at(-1), counts[0]],
    ...aggregations.map((each, i) => [
      { query: { aggregations: each } },
      discovery[0],
      ...(scripts[kind].countsFor?.[i] ?? counts),
    ]),
    ...searches.map((search) => [{ search }, discovery[0], ...hits]),
    ...faults.map((fault) => [
      // These two kinds are not sent this filter.
      {
        query: {
          filters: ['appsearch', 'guppy'].includes(kind) ? null : filters[0],
          aggregations: ['sex'],
        },
      },
      discovery.at(-1),
      fault,
      counts[0],
    ]),
    ...analyses.map((query) => [
      { query },
      discovery[0],
      ...(kind === 'external' ? fitsAnyProbe : counts),
    ]),
    ...(kind === 'couchbase' ? [[{ fts }, discovery[0], ...hits]] : []),
  ];
}

function cursorSeeds(kind) {
  const { discovery, hits, mark } = scripts[kind];
  const cursor = [0, [2, mark, null], [1, mark, mark], [null, mark, false]];
  return [{ orderBy, first: 2 }, { orderBy, last: 2 }, { first: 3 }].map((search) => [
    kind,
    search,
    cursor,
    discovery[0],
    ...hits,
  ]);
}

const settings = {
  fields: { gender: 'keyword', age: 'long', note: 'text', s: 'nested', 's.type': 'keyword' },
  fieldMap: { sex: 'gender' },
  valueMap: { sex: { F: 'Female', W: 'Female' }, age: { 1: 2 } },
  filter: clause('in', 'gender', ['F', 'W']),
  singleValued: ['sex'],
  records: true,
  timeoutMs: 500,
  retries: 1,
};
const at = { url: 'https://a.example/x?y#z', index: 'i' };
const nodes = [
  { graphqlUrl: at.url, documentType: 'file', credentials: 'include', allowGet: false },
  {
    kind: 'opensearch',
    ...at,
    idField: 'key',
    textFields: ['note'],
    requests: { headers: ['X-Key'] },
  },
  { kind: 'couchbase', ...at, bucket: 'b', scope: 's', permissions: [] },
  { kind: 'appsearch', ...at, pageSize: 5, textClause: { field: 'all', op: 'MATCH' } },
  { kind: 'guppy', ...at, idField: 'gender', missingLabel: 'none', masking: { below: 50 } },
  { kind: 'own', portalUrl: 'https://portal.example' },
];
const optionsWith = (node) => ({
  network: {
    remoteRequests: { headers: ['Authorization'] },
    remoteNodes: [{ displayName: 'A', nodeId: 'a', ...settings, ...node }],
    localNode: {
      displayName: 'L',
      dataUrl: 'https://l.example/l.csv',
      domain: { permissions: [] },
    },
  },
  cache: { maxBytes: 1000, maxAgeMs: 10 },
  host: {
    origin: 'https://portal.example',
    hasHeaders: true,
    hasXhr: true,
    kinds: { own: { terms: true, hits: true }, local: { hits: true } },
    local: [{ name: 'index', permissions: ['read'] }],
  },
});
const withNetworkAsText = (options) => ({ ...options, network: JSON.stringify(options.network) });
const mapped = { filters: clause('in', 'sex', ['Female']), aggregations: ['sex', 'age'] };

const kinds = Object.keys(scripts);
export const seeds = {
  ...Object.fromEntries(kinds.map((kind) => [kind, replySeeds(kind)])),
  cursor: kinds.flatMap(cursorSeeds),
  request: [
    ...aggregations.map((each, i) => [
      { query: { filters: filters[i] ?? null, aggregations: each, include_missing: i > 0 } },
    ]),
    ...searches.map((search) => [{ search: { ...search, weights: { 0: 2 } } }]),
    [{ search: { text: '"stage iv" lun* lunx~', highlight: ['note'], ranking: 'score' } }],
    [{ query: { filters: filters[2], aggregations_filter_themselves: true, nodesFilter: ['0'] } }],
    [{ fts: { ...fts, search_after: ['1.5', 'x', 'a', 'couchbase'] } }],
  ],
  config: nodes.map((node, i) => [
    i === 0 ? withNetworkAsText(optionsWith(node)) : optionsWith(node),
    i % 2 ? { search: { ...mapped, text: 'lung' } } : { query: mapped },
  ]),
  ...localSeeds,
};

/** What each target shows once an input has gone all the way. */
export const goals = {
  ...Object.fromEntries([...kinds, 'cursor', 'request'].map((name) => [name, '"complete":true'])),
  config: 'HTTP 500',
  file: '"buckets"',
  events: '"buckets"',
  writer: '_update_by_query',
};

/** Words that the readers know and the seeds lack. */
export const dictionary = `
  wildcard literal halfOpen field fields lte gt != == elasticsearch local dataUrl search_before
  numeric_ranges date_ranges day year double half_float scaled_float unsigned_long date_nanos byte
  datetime object epoch_millis epoch_second basic_date strict_ || yyyy MM dd HH:mm:ss .SSS 'T'
  UNAUTHENTICATED FORBIDDEN terminated_early _clusters metadata_field enabled partial &amp; &#x
  <mark> </mark> .Date .NanoTimestamp __debezium_unavailable_value ts_us scn ssn month-first
  n/a NaN Total Sept $ % ( ) e+308 +14:00 T24:00 Z \\u0000 \\ud800 __proto__`
  .trim()
  .split(/\s+/);
