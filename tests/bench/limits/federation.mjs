// The limits of docs/limits.md and docs/search.md.
import { createFederation } from '../../../dist/index.js';
import { leaf } from '../../support/sqon.mjs';
import { limited, list, mebibyte, mixture, named, nest } from './inputs.mjs';
import { standIn } from './stand-in.mjs';

const usualFields = {
  ...named(16, () => 'keyword'),
  age: 'integer',
  note: 'text',
  s: 'nested',
  's.type': 'keyword',
  's.size': 'integer',
};

/** The call of one method on a new federation. */
const calling =
  (method) =>
  (request, { nodes = 1, fields = usualFields, fetch = standIn(), ...settings } = {}) => {
    const network = list(nodes, (i) => ({
      displayName: `n${i}`,
      graphqlUrl: `https://n${i}.example/graphql`,
      documentType: 'file',
      allowGet: false,
      records: method === 'search',
      fields,
      ...settings,
    }));
    return async () =>
      (await createFederation({ network, fetch, timeoutMs: 600_000 }))[method](request);
  };
const query = calling('query');
const search = calling('search');

const group = (op, content) => ({ op, content });
const keywords = (count) => named(count, () => 'keyword');
const values = (count, make = (i) => `value-${i}`) => leaf('in', 'f0', list(count, make));
const clauses = (op, count, field = (i) => `f${i % 16}`) =>
  group(
    op,
    list(count, (i) => leaf('in', field(i), [`v${i}`])),
  );
const ranges = (count) => list(count, (from) => ({ from, to: from + 1 }));

/** A query for `f0`, to which every node sends these buckets, and `extra` beside the data. */
function replying(buckets, { extra = '0', total = 1, nodes } = {}) {
  const file = `{"hits":{"total":${total}},"aggregations":{"f0":{"buckets":[${buckets}]}}}`;
  const bytes = Buffer.from(`{"extra":${extra},"data":{"file":${file}}}`);
  return query({ aggregations: ['f0'] }, { nodes, fetch: async () => new Response(bytes) });
}
const bucket = (key, count = 1) => `{"key":"${key}","doc_count":${count}}`;

export const federationCases = {
  nodes: limited(1000, /1000 nodes/, (nodes) => query({ aggregations: ['f0', 'age'] }, { nodes })),
  'configuration bytes': limited(
    16 * mebibyte - 1000,
    /16 MiB/,
    (bytes) =>
      query(
        {},
        { valueMap: { f0: named(bytes / 32, (i) => `${i}`.padEnd(26 - `${i}`.length - 1)) } },
      ),
    16 * mebibyte + 1000,
  ),
  'request bytes': limited(
    16 * mebibyte - 100,
    /16 MiB/,
    (bytes) => query({ filters: leaf('in', 'f0', ['x'.repeat(bytes)]) }),
    16 * mebibyte,
  ),
  'request depth': limited(200, /200 levels/, (depth) =>
    query({ filters: { ...values(1), note: nest(depth - 2, (inner) => [inner], 0) } }),
  ),
  'filter clauses': limited(2000, /2000 clauses/, (n) => query({ filters: clauses('or', n - 1) })),
  'filter values': limited(65_000, /65000 values/, (n) => query({ filters: values(n) })),
  'filter patterns': mixture(1999, (n) => query({ filters: values(n, (i) => `v${i}*`) })),
  'filter values, all mapped': mixture(65_000, (n) =>
    query({ filters: values(n) }, { valueMap: { f0: named(n, (i) => `value-${i}`) } }),
  ),
  'pattern bytes': limited(1000, /1000 bytes/, (n) =>
    query({ filters: values(1, () => '*'.repeat(n)) }),
  ),
  'filter levels': limited(64, /64 levels/, (depth) => {
    let i = 0;
    const wrap = (inner) => group(['or', 'not', 'and'][i++ % 3], [inner, values(1000)]);
    return query({ filters: nest(depth - 1, wrap, values(1)) });
  }),
  'combinations under a pivot': limited(256, /256 ways/, (n) => {
    const choices = clauses('or', n, () => 's.type');
    return query({ filters: { ...group('and', [choices, leaf('gte', 's.size', 1)]), pivot: 's' } });
  }),
  aggregations: limited(1000, /1000 fields/, (n) =>
    query({ aggregations: named(n, () => ({})) }, { nodes: 3, fields: keywords(n) }),
  ),
  'copies of a filter: facets with a clause each': limited(
    900,
    /384 MiB/,
    (n) =>
      query(
        { aggregations: named(n, () => ({})), filters: clauses('and', n, (i) => `f${i}`) },
        { fields: keywords(n) },
      ),
    1000,
  ),
  'aggregations under 65,000 values': mixture(1000, (n) =>
    query({ aggregations: named(n, () => ({})), filters: values(65_000) }, { fields: keywords(n) }),
  ),
  'nodes with 100 aggregations': mixture(1000, (nodes) =>
    query({ aggregations: named(100, () => ({})) }, { nodes, fields: keywords(100) }),
  ),
  'copies of a filter: nodes, 65,000 values': limited(
    100,
    /384 MiB/,
    (nodes) => query({ filters: values(65_000) }, { nodes }),
    1000,
  ),
  top: limited(100_000, /100000/, (top) => query({ aggregations: { f0: { top } } }, { nodes: 3 })),
  ranges: limited(200, /200 ranges/, (n) =>
    query({ aggregations: { age: { ranges: ranges(n) } } }),
  ),
  'copies of a filter: ranges, 65,000 values': limited(
    100,
    /384 MiB/,
    (n) => query({ aggregations: { age: { ranges: ranges(n) } }, filters: values(65_000) }),
    200,
  ),
  'histogram buckets': limited(10_000, /10000/, (max) =>
    query({ aggregations: { age: { histogram: { interval: 1 } } } }, { fetch: standIn({ max }) }),
  ),
  'histogram buckets, nested': limited(1500, /1500/, (max) =>
    query(
      { aggregations: { 's.size': { histogram: { interval: 1 } } } },
      { fetch: standIn({ max }) },
    ),
  ),
  'reply bytes': limited(
    64 * mebibyte - 200,
    /64 MiB/,
    (n) => replying(bucket('x'.repeat(n))),
    64 * mebibyte,
  ),
  'reply depth': limited(200, /200 levels/, (n) =>
    replying(bucket('x'), { extra: '['.repeat(n - 1) + ']'.repeat(n - 1) }),
  ),
  'reply buckets': limited(2_000_000, /2000000 buckets/, (n) =>
    replying(list(n, (i) => bucket(i))),
  ),
  'reply values': limited(
    4_000_000 - 20,
    /4000000 other/,
    (n) => replying(bucket('x'), { extra: `[${list(n, () => 0)}]` }),
    4_000_000,
  ),
  'all answers, in MiB': limited(
    380,
    /384 MiB/,
    (n) => replying(bucket('x'.repeat((n * mebibyte) / 10)), { nodes: 10 }),
    390,
  ),
  count: limited(2 ** 53 - 1, /whole number/, (total) => replying(bucket('x', total), { total })),

  'hits in a page': limited(10_000, /10000/, (first) => search({ first }, { nodes: 3 })),
  'hits skipped': limited(9990, /10000/, (offset) => search({ offset, first: 10 }, { nodes: 3 })),
  'nodes in a search': mixture(1000, (nodes) => search({ first: 100 }, { nodes })),
  'text parts': limited(64, /64/, (n) => search({ text: list(n, (i) => `w${i}`).join(' ') })),
  'text bytes': limited(4096, /4096/, (n) => search({ text: 'x'.repeat(n) })),
  'order keys': limited(16, /16 entries/, (n) =>
    search({ orderBy: list(n, (i) => ({ field: `f${i}` })), first: 1000 }, { nodes: 3 }),
  ),
  'fields of a hit': limited(1000, /1000 entries/, (n) =>
    search({ fields: list(n, (i) => `f${i}`), first: 1000 }, { fields: keywords(n) }),
  ),
};
