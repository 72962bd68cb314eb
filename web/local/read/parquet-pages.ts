// Reads a Parquet column page by page. hyparquet believes the counts that a page states, and would
// work for minutes on a damaged one, so each page is checked before it is decoded.
import type {
  ColumnChunk,
  ColumnMetaData,
  DataReader,
  DecodedArray,
  PageHeader,
  SchemaTree,
} from 'hyparquet';
import { parquetHeader } from 'hyparquet/src/column.js';
import { decompressPage, readDataPage, readDataPageV2 } from 'hyparquet/src/datapage.js';
import { readPlain } from 'hyparquet/src/plain.js';
import { getMaxDefinitionLevel, getMaxRepetitionLevel } from 'hyparquet/src/schema.js';
import { readVarInt } from 'hyparquet/src/thrift.js';
import { checkUnpackedSize } from './content.js';

export type Decoder = Parameters<typeof readDataPage>[2];

/** One column of one row group. */
export interface Chunk {
  meta: ColumnMetaData;
  decoder: Decoder;
}

interface Page {
  header: PageHeader;
  stored: Uint8Array;
  /** Without the levels of a version 2 page, which are never packed. */
  unpacked: Uint8Array;
}

// Writers pad a page's last run: DuckDB to 256 values.
const mostPadding = 4096;

export function metaOf({ meta_data, file_path }: ColumnChunk): ColumnMetaData {
  if (!meta_data || file_path) throw new Error('a column is not in this file');
  return meta_data;
}

const readerOf = ({ buffer, byteOffset, length }: Uint8Array): DataReader => ({
  view: new DataView(buffer, byteOffset, length),
  offset: 0,
});

/** Passes over the runs in which levels and dictionary codes are stored. */
function checkRuns(bytes: Uint8Array, bits: number, values: number): void {
  const reader = readerOf(bytes);
  for (let seen = 0; seen < values && reader.offset < bytes.length;) {
    const header = readVarInt(reader);
    const isPacked = (header & 1) === 1;
    const count = (header >>> 1) * (isPacked ? 8 : 1);
    if (count > values + mostPadding) throw new Error('a page holds more values than it states');
    reader.offset += isPacked ? Math.max((count * bits) / 8, 1) : Math.ceil(bits / 8);
    seen += count;
  }
}

function checkPage({ header, stored, unpacked }: Page, values: number, path: SchemaTree[]): void {
  const second = header.type === 'DATA_PAGE_V2' ? header.data_page_header_v2 : undefined;
  const lengths = [second?.repetition_levels_byte_length, second?.definition_levels_byte_length];
  let rest = second ? stored : unpacked;
  for (const [i, highest] of [getMaxRepetitionLevel(path), getMaxDefinitionLevel(path)].entries()) {
    const start = second || highest === 0 ? 0 : 4;
    const length = start > 0 ? readerOf(rest).view.getUint32(0, true) : (lengths[i] ?? 0);
    if (length < 0) throw new Error('a page has a negative length');
    if (highest > 0) checkRuns(rest.subarray(start), 32 - Math.clz32(highest), values);
    rest = rest.subarray(start + length);
  }
  if (second) rest = unpacked;
  const encoding = (second ?? header.data_page_header)?.encoding;
  if (encoding !== 'RLE' && !encoding?.endsWith('_DICTIONARY')) return;
  const isBoolean = second ? encoding === 'RLE' : path.at(-1)?.element.type === 'BOOLEAN';
  if (isBoolean) checkRuns(rest.subarray(4), 1, values);
  else checkRuns(rest.subarray(1), rest[0] ?? 0, values);
}

function unpack(header: PageHeader, stored: Uint8Array, { codec, compressors }: Decoder) {
  const second = header.type === 'DATA_PAGE_V2' ? header.data_page_header_v2 : undefined;
  const levels = second
    ? second.repetition_levels_byte_length + second.definition_levels_byte_length
    : 0;
  const size = header.uncompressed_page_size - levels;
  const packed = stored.subarray(levels);
  const isPacked = size !== 0 && second?.is_compressed !== false;
  return isPacked ? decompressPage(packed, size, codec, compressors) : packed;
}

/** The pages of a chunk, which hold `values` values, nulls included. */
export function* checkedPages(file: ArrayBuffer, chunk: Chunk, values: number): Generator<Page> {
  const { meta, decoder } = chunk;
  // Some writers give a dictionary that is not there the offset 0.
  const start = Number(meta.dictionary_page_offset ?? 0) || Number(meta.data_page_offset);
  const bytes = new Uint8Array(file).subarray(start, start + Number(meta.total_compressed_size));
  const reader = readerOf(bytes);
  let size = 0;
  let left = values;
  while (reader.offset < bytes.length - 1) {
    const header = parquetHeader(reader);
    // A copy, as hyparquet would read on past the end of a view.
    const stored = bytes.slice(reader.offset, (reader.offset += header.compressed_page_size));
    if (stored.length !== header.compressed_page_size) throw new Error('a page is cut short');
    checkUnpackedSize((size += header.uncompressed_page_size));
    const page = { header, stored, unpacked: unpack(header, stored, decoder) };
    if (header.type !== 'DICTIONARY_PAGE') {
      const second = header.type === 'DATA_PAGE_V2' ? header.data_page_header_v2 : undefined;
      const count = (second ?? header.data_page_header)?.num_values ?? NaN;
      const nulls = second?.num_nulls ?? 0;
      if (!(nulls >= 0 && nulls <= count && count <= left)) {
        throw new Error("a page's counts do not fit its column");
      }
      checkPage(page, count, decoder.schemaPath);
      left -= count;
    }
    yield page;
  }
  if (left > 0) throw new Error(`"${decoder.pathInSchema.join('.')}" lacks values`);
}

/** A page of a column that has at most one value in a row. Its values are not yet converted. */
export interface FlatPage {
  rows: number;
  /** 0 for each row without a value. Empty if the column requires one. */
  levels: ArrayLike<number>;
  /** Positions in `dictionary`, if there is one. */
  values: DecodedArray;
  dictionary?: DecodedArray;
}

export function* flatPages(file: ArrayBuffer, chunk: Chunk, rows: number): Generator<FlatPage> {
  const { decoder } = chunk;
  let dictionary: DecodedArray = [];
  for (const { header, stored, unpacked } of checkedPages(file, chunk, rows)) {
    if (header.type === 'DICTIONARY_PAGE') {
      const size = header.dictionary_page_header?.num_values ?? 0;
      dictionary = readPlain(readerOf(unpacked), decoder.type, size, decoder.element.type_length);
      continue;
    }
    const first = header.type === 'DATA_PAGE' ? header.data_page_header : undefined;
    const { definitionLevels, dataPage } = first
      ? readDataPage(unpacked, first, decoder)
      : readDataPageV2(stored, header, {
          ...decoder,
          compressors: { [decoder.codec]: () => unpacked },
        });
    const { num_values = 0, encoding = '' } = first ?? header.data_page_header_v2 ?? {};
    yield {
      rows: num_values,
      levels: definitionLevels,
      values: dataPage,
      dictionary: encoding.endsWith('_DICTIONARY') ? dictionary : undefined,
    };
  }
}
