// Parquet files whose pages are damaged, or whose columns meet in one field.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { parquetMetadata } from 'hyparquet';
import { parquetWriteBuffer } from 'hyparquet-writer';
import { indexOf, recordsOf } from './support.mjs';

const fileOf = (columns) =>
  parquetWriteBuffer({
    codec: 'UNCOMPRESSED',
    statistics: false,
    columnData: columns.map(([name, data, options]) => ({ name, data, ...options })),
  });

/** The messages that refuse the file, with `damage` at each place of its pages in turn. */
async function refusalsOf(file, damage) {
  const pagesEnd = file.byteLength - parquetMetadata(file).metadata_length - 8;
  const index = await indexOf([]);
  const messages = [];
  for (let at = 5; at + damage.length <= pagesEnd; at++) {
    const bytes = new Uint8Array(file.slice());
    bytes.set(damage, at);
    await index.load(bytes).catch(({ code, message }) => {
      assert.match(code, /^(invalid_data|too_large)$/, message);
      messages.push(message);
    });
  }
  index.close();
  return messages.join('\n');
}

const cycle = (values) => Array.from({ length: 200 }, (_, row) => values[row % values.length]);

test('a page that states a run of a thousand million values is refused unread', async () => {
  for (const values of [
    ['a', null, 'b', 'c'],
    [true, false, null],
  ]) {
    const refusals = await refusalsOf(fileOf([['k', cycle(values)]]), [254, 255, 255, 255, 7]);
    assert.match(refusals, /damaged.* more values than it states/);
  }
});

test('a code beyond the dictionary is refused, not taken for no value', async () => {
  assert.match(
    await refusalsOf(fileOf([['k', cycle(['a', 'b', 'c'])]]), [255]),
    /dictionary lacks/,
  );
});

test('a column with a dotted name joins the nested field of that name', async () => {
  const file = fileOf([
    ['n', [1, null]],
    ['a.b', ['x', 'y']],
    ['a', [{ b: 'z' }, { c: 'w' }], { type: 'JSON' }],
  ]);
  assert.deepEqual(recordsOf(await indexOf(file)), {
    '#1': { n: 1, 'a.b': ['x', 'z'] },
    '#2': { 'a.b': 'y', 'a.c': 'w' },
  });
});

test('two columns of one name are refused', async () => {
  const file = fileOf([
    ['caf\u00e9', ['x']],
    ['cafe\u0301', ['y']],
  ]);
  await assert.rejects(indexOf(file), { code: 'invalid_data', message: /two columns named/ });
});

test('a text with a NUL, or bytes that are no text, leave the other values as they are', async () => {
  const bytesOf = (value) => new Uint8Array(Buffer.from(value));
  const file = fileOf([
    ['nul', ['a\0b', '', 'é']],
    ['bytes', [[0xc3], [0xa9], 'é'].map(bytesOf), { type: 'BYTE_ARRAY' }],
  ]);
  assert.deepEqual(Object.values(recordsOf(await indexOf(file))), [
    { nul: 'a\0b', bytes: 'c3' },
    { nul: '', bytes: 'a9' },
    { nul: 'é', bytes: 'é' },
  ]);
});
