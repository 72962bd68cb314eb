// What each kind of node answers in the seeds. One reply holds the answers to many requests, so
// that the seeds outlast a change in planning. `mark` is a hit's place, as a cursor holds it.

const types = {
  sex: 'keyword',
  age: 'integer',
  seen: 'date',
  note: 'text',
  alive: 'boolean',
  samples: 'nested',
  'samples.type': 'keyword',
};
const mapTypes = (make) => Object.entries(types).map(([name, type]) => make(name, type));
const numbered = (prefix, length, value) =>
  Object.fromEntries(Array.from({ length }, (_, i) => [prefix + i, value]));

const day = Date.UTC(2024, 0, 1);
const stats = (min, max) => ({ count: 3, min, max, sum: min + max });
const buckets = (...keys) => keys.map((key, i) => ({ key, doc_count: 3 - i }));
const rows = (ids, make) => [...ids].map((id, i) => make(id, 40 - i));

const arrangerData = (file) => ({ data: { file } });
const arrangerCounts = (...keys) => {
  const aggregations = {
    sex: { buckets: buckets(...keys) },
    alive: { buckets: [{ key: '1', key_as_string: 'true', doc_count: 2 }] },
    age: { stats: stats(1, 25), histogram: { buckets: buckets('0', '20') } },
    seen: { stats: stats(day, day + 3e9), histogram: { buckets: buckets(`${day}`) } },
    samples__type: { buckets: buckets('blood') },
  };
  const scopes = numbered('s', 5, { total: 1, sex: aggregations.sex });
  return arrangerData({ hits: { total: 6 }, aggregations, ...scopes });
};
const arrangerHits = (ids) => {
  const samples = { hits: { edges: [{ node: { type: 'blood' } }] } };
  const edge = (id, age) => ({ searchAfter: [age, day, id], node: { id, age, sex: 'F', samples } });
  return arrangerData({ hits: { total: 4, edges: rows(ids, edge) } });
};
const graphqlError = (message) => ({ errors: [{ message, extensions: { code: 'FAILED' } }] });

const arranger = {
  discovery: [
    arrangerData({ configs: { extended: mapTypes((fieldName, type) => ({ fieldName, type })) } }),
    {
      data: {
        __type: {
          fields: mapTypes((name, type) => ({
            name: name.replace('.', '__'),
            type: { name: /int|date/.test(type) ? 'NumericAggregations' : 'Aggregations' },
          })),
        },
      },
    },
  ],
  counts: [arrangerCounts('F', 'M', '__missing__'), arrangerCounts('W', 'é')],
  hits: [
    arrangerHits('ab'),
    {
      ...arrangerHits('cd'),
      errors: [
        {
          message: 'String cannot represent value: ["F", "M"]',
          path: ['file', 'hits', 'edges', 0, 'node', 'sex'],
        },
      ],
    },
  ],
  faults: [
    'failed to parse date field [2024-02-01T00:00:00.000Z] with format [dd/MM/yyyy||date]: [no]',
    'Invalid pivot field "samples"',
    'Set fielddata=true on [sex]',
  ].map(graphqlError),
  mark: [40, day, 'a'],
};

const summary = { _shards: { total: 2, successful: 2, failed: 0 }, timed_out: false };
const total = { value: 4, relation: 'eq' };
const searchCounts = (result) => {
  const missing = { doc_count: 1 };
  const measures = { ...numbered('p', 5, result), ...numbered('m', 4, missing) };
  const scopes = numbered('s', 6, { doc_count: 2 });
  scopes.s0 = { doc_count: 4, ...measures };
  scopes.s1 = scopes.s2 = { doc_count: 2, p1: result, m1: missing, p2: result, m2: missing };
  return { ...summary, hits: { total }, aggregations: { ...measures, ...scopes } };
};
const terms = (list) => ({ sum_other_doc_count: 0, doc_count_error_upper_bound: 0, buckets: list });
const searchHits = (ids) => ({
  ...summary,
  hits: {
    total,
    max_score: 2,
    hits: rows(ids, (_id, age) => ({
      _id,
      _score: age / 20,
      sort: [age, day, _id],
      _source: { age, sex: ['F'], samples: [{ type: 'blood' }] },
      highlight: { note: ['é \ufdd0lung\ufdd1'] },
    })),
  },
});
const ages = searchCounts({ ...stats(1, 25), ...terms(buckets(0, 20)) });

const opensearch = {
  discovery: [
    {
      // It answers `GET INDEX` too.
      indices: ['i'],
      i: {
        aliases: { a: { filter: {} } },
        settings: { index: { mapping: { ignore_malformed: 'false' } } },
        mappings: { dynamic: 'false', properties: { other: { ignore_above: 9, path: 'sex' } } },
      },
      fields: Object.fromEntries(
        mapTypes((name, type) => [
          name,
          { [type]: { searchable: true, aggregatable: type !== 'text' } },
        ]),
      ),
    },
  ],
  counts: [searchCounts(terms(buckets('F', 'M'))), searchCounts(terms(buckets('W')))],
  countsFor: {
    2: [ages],
    3: [searchCounts({ ...stats(day, day + 3e9), buckets: buckets(day) })],
    4: [ages],
    5: [searchCounts({ children: terms([{ key: 'blood', parents: { doc_count: 1 } }]) })],
  },
  hits: [searchHits('ab'), searchHits('cd')],
  faults: [
    `503 {"error":{"reason":"no","caused_by":{"type":"too_many_buckets_exception"}}}`,
    { ...ages, _shards: { total: 2, failed: 1, failures: [{ reason: { reason: 'lost' } }] } },
  ],
  mark: [40, day, 'a'],
};

const status = { total: 2, failed: 0, successful: 2, errors: {} };
const facet = (...keys) => ({
  total: 2 * keys.length,
  missing: 1,
  other: 0,
  terms: keys.map((term) => ({ term, count: 2 })),
  numeric_ranges: [{ name: 'low', max: 9, count: 1 }],
});
const packed = (number) => ` \x01@"\0\0\0\0\0\0${String.fromCharCode(number)}`;
const ftsHits = (ids) => ({
  status,
  total_hits: 4,
  max_score: 2,
  facets: { 0: facet('F', 'M'), r: facet() },
  hits: rows(ids, (id, age) => ({
    index: 'part',
    id,
    score: age / 20,
    sort: [packed(age), packed(1), id],
    fields: { age, sex: 'F' },
    fragments: { note: ['&lt;é <mark>lung</mark>'] },
  })),
});
const ftsTypes = { keyword: 'text', integer: 'number', date: 'datetime' };
const property = (name, type) => [
  name,
  { fields: [{ name, index: true, type: ftsTypes[type] ?? type, analyzer: type }], properties: {} },
];

const couchbase = {
  discovery: [
    {
      indexDef: {
        params: {
          mapping: {
            default_analyzer: 'standard',
            default_mapping: { enabled: false },
            types: { file: { properties: Object.fromEntries(mapTypes(property)) } },
          },
        },
      },
    },
  ],
  counts: [facet('F', 'T'), facet('W')].map((each) => ({
    status,
    total_hits: 5,
    facets: numbered('', 3, each),
  })),
  hits: [ftsHits('ab'), ftsHits('cd')],
  faults: [
    { status: { ...status, failed: 1, errors: { part: 'lost' } }, total_hits: 0 },
    '403 {"message":"Forbidden","permissions":["read"]}',
  ],
  mark: [packed(40), packed(1), 'a'],
};

const connection = (ids, hasNextPage) => ({
  data: {
    search: {
      totalCount: 4,
      pageInfo: { hasNextPage, endCursor: ids },
      nodes: rows(ids, (id, age) => ({
        id,
        fields: Object.entries({ age: `${age}`, seen: '2024-01-01', sex: 'F', alive: 'true' }).map(
          ([field, value]) => ({ field, value }),
        ),
      })),
    },
  },
});

const appsearch = {
  discovery: ['{}'],
  counts: [connection('', false)],
  hits: [connection('ab', true), connection('cd', false)],
  faults: [{ ...connection('', false), ...graphqlError('A part failed') }],
  mark: ['ab', 1],
};

const members = (name, own) => ({
  name,
  fields: Object.entries(own).map(([field, type]) => ({
    name: field,
    type: { name: null, ofType: { name: type } },
  })),
});
const guppyFields = (all) => ({
  data: {
    __schema: {
      types: [
        members('Query', { i: 'I' }),
        members('I', { sex: 'String', age: 'Int', seen: 'Float', alive: 'String', samples: 'S' }),
        members('S', { type: 'String' }),
      ],
    },
    _mapping: { i: ['sex', 'age', 'seen', 'alive', 'samples.type'] },
    _aggregation: { all: { _totalCount: all }, readable: { _totalCount: 4 } },
  },
});
/** Every alias of the first few probes, for all records and for the readable ones. */
function guppyCounts(count, length = 5) {
  const aliases = { labelled: { _totalCount: 1 } };
  for (let i = 0; i < length; i++) {
    for (const [suffix, own] of Object.entries({ '': count, r: 3, x: 1, xr: 1 })) {
      const values = ['F', '7'].map((key) => ({ key, count: own }));
      const histogram = [{ key: [0, 10], ...stats(1, 9) }];
      aliases[`n${i}${suffix}`] = aliases[`m${i}${suffix}`] = { _totalCount: own };
      if (!suffix.includes('x')) aliases[`v${i}${suffix}`] = { field: { values, histogram } };
    }
  }
  return { data: { _aggregation: aliases } };
}
const guppyHits = (ids) => ({
  data: {
    ...guppyCounts(9, 1).data,
    records: rows(ids, (sex, age) => ({ sex, age: [age, 1], samples: [{ type: 'blood' }] })),
  },
});

const guppy = {
  discovery: [guppyFields(-1), guppyFields(4)],
  counts: [guppyCounts(-1), guppyCounts(3)],
  hits: [
    guppyHits('abc'),
    { ...guppyHits('def'), errors: [{ message: 'No list', path: ['records', 0, 'alive'] }] },
  ],
  faults: [
    graphqlError('value.map is not a function'),
    {
      data: {
        _aggregation: {
          labelled: { _totalCount: 0 },
          unlabelled: { field: { histogram: [{ missingFields: [{ count: 1 }] }] } },
        },
      },
    },
  ],
  mark: null,
};

const answers = (length, keys, range) => ({
  answers: Array(length).fill({
    ...range,
    missing: 1,
    buckets: keys.map((key) => ({ key, count: 2 })),
  }),
});
const ownHits = (ids) => ({
  answers: [
    {
      count: 4,
      maxScore: 2,
      hits: rows(ids, (id, age) => ({
        id,
        score: age / 20,
        sort: [age, day],
        fields: { age, sex: 'F' },
        highlights: { note: [{ text: 'lung', ranges: [[0, 4]] }] },
      })),
    },
  ],
});
const ownCounts = (keys, range, ...lengths) =>
  lengths.flatMap((length) => answers(length, keys, range));

const external = {
  discovery: [{ fields: types }],
  counts: ownCounts(['F', 'W'], stats(1, 25), 2, 2, 1, 1),
  countsFor: {
    0: ownCounts(['F', 'W'], stats(1, 25), 3, 3, 1),
    2: ownCounts([0, 20], stats(1, 25), 4, 4, 1),
    3: ownCounts([day], stats(day, day + 3e9), 3, 3, 1),
    4: ownCounts([0, 20], stats(1, 25), 6, 6, 2),
  },
  hits: [ownHits('ab'), ownHits('cd')],
  faults: [
    {
      answers: [
        { count: 1, partial: 'why' },
        { buckets: [], missing: 0, unlistedAtMost: 2 },
      ],
    },
  ],
  mark: { sort: [40, day], id: 'a' },
};

export const scripts = { arranger, opensearch, couchbase, appsearch, guppy, external };
