// The limits of docs/local-index.md. Those of the OpenSearch writer need a server: see tests/local.
import { createFederation } from '../../../dist/index.js';
import { createLocalIndex } from '../../../dist/local.js';
import { leaf } from '../../support/sqon.mjs';
import { limited, list, mebibyte, mixture, named, nest } from './inputs.mjs';

const loading = (source, domain, options) => async () =>
  (await createLocalIndex({ domain })).load(source, options);

const applying = (data) => async () =>
  (await createLocalIndex()).apply([{ entity: 'local', id: 'a', version: 1, op: 'upsert', data }]);

async function asking(rows, method, request) {
  const local = await createLocalIndex();
  await local.load(rows);
  const federation = await createFederation({ local, timeoutMs: 600_000 });
  return () => federation[method](request);
}

const words = (count) => list(count, (i) => `word${i}`);
const manyRows = () => list(100_000, (i) => ({ key: `value-${i}`, n: i }));
const longRows = (count, length) =>
  new Blob(['text\n', ...list(count, (i) => `${i}`.padEnd(length, 'x') + '\n')]);

export const localCases = {
  'local rows': limited(10_000_000, /10000000/, (n) =>
    loading(new Blob(['k\n', 'a\n'.repeat(n)]), {}, { format: 'csv' }),
  ),
  'local data, in MiB': limited(
    250,
    /512 MiB/,
    (n) => loading(longRows(n * 16, 2 ** 16), {}, { format: 'csv' }),
    520,
  ),
  'local fields': limited(1000, /1000/, (n) => loading(list(1000, (row) => named(n, () => row)))),
  'local name bytes': limited(1000, /1000/, (n) => loading([{ ['x'.repeat(n)]: 1 }])),
  'local references': limited(50, /50/, (n) =>
    loading(
      list(10_000, (id) => ({ id, key: id })),
      { references: named(n, () => ({ key: 'key', fields: ['name'] })) },
    ),
  ),
  'local record bytes': limited(
    16 * mebibyte - 100,
    /16 MiB/,
    (n) => loading(JSON.stringify([{ k: 'x'.repeat(n) }])),
    16 * mebibyte,
  ),
  'local sheet row bytes': limited(
    16 * mebibyte - 100,
    /16 MiB/,
    (n) => loading(longRows(1, n), {}, { format: 'csv' }),
    16 * mebibyte + 1,
  ),
  'local event bytes': limited(
    16 * mebibyte - 100,
    /16 MiB/,
    (n) => applying({ k: 'x'.repeat(n) }),
    16 * mebibyte,
  ),
  'local list in a record': mixture(1_000_000, (n) => applying({ k: list(n, (i) => `v${i}`) })),
  'local record levels': limited(200, /200|deep/, (n) =>
    loading(JSON.stringify(nest(n, (a) => ({ a }), 1)) + '\n{}'),
  ),
  'local object levels': limited(200, /200|deep/, (n) => loading([nest(n, (a) => ({ a }), 1)])),
  'local search words': limited(100, /100/, (n) =>
    asking(
      list(10_000, () => ({ note: words(100).join(' ') })),
      'search',
      { text: `"${words(n).join(' ')}"` },
    ),
  ),
  'local filter values': mixture(65_000, (n) =>
    asking(manyRows(), 'query', {
      filters: leaf(
        'in',
        'key',
        list(n, (i) => `value-${i}`),
      ),
    }),
  ),
  'local filter patterns': mixture(1999, (n) =>
    asking(manyRows(), 'query', {
      filters: leaf(
        'in',
        'key',
        list(n, (i) => `*-${i}*`),
      ),
    }),
  ),
  'local filter clauses': mixture(2000, (n) =>
    asking(manyRows(), 'query', {
      filters: { op: 'or', content: list(n - 1, (i) => leaf('between', 'n', [i, i + 1])) },
    }),
  ),
  'local text under many stars': mixture(100_000, (n) =>
    asking([{ key: 'a'.repeat(n) }], 'query', {
      filters: leaf('in', 'key', ['a*'.repeat(499) + 'b']),
    }),
  ),
  'local text that nearly fits a pattern': mixture(100_000, (n) =>
    asking([{ key: 'a'.repeat(n) }], 'query', {
      filters: leaf('in', 'key', [`*${'a'.repeat(997)}b*`]),
    }),
  ),
  'local hits in a page': mixture(10_000, (first) =>
    asking(manyRows(), 'search', { first, orderBy: [{ field: 'key' }] }),
  ),
};
