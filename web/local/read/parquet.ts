// Reads a Parquet file with hyparquet, as objects.
import {
  parquetMetadataAsync,
  parquetRead,
  parquetSchema,
  type FileMetaData,
  type ColumnData,
  type ParquetReadOptions,
  type SchemaElement,
  type SchemaTree,
} from 'hyparquet';
import { CrosstallyError } from '../../client/errors.js';
import { badData, checkUnpackedSize, unreadable, type Content, type Piece } from './content.js';
import { ObjectEncoder, SharedText, type ColumnPart } from './objects.js';

// As in include/crosstally/local/limits.hpp. A file says its size, so it is refused unread.
const mostRows = 10_000_000;
// Few enough that decoding one column of them does not hold up the page.
const rowsAtOnce = 1 << 16;

const utf8 = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });
const hexOf = (bytes: Uint8Array) =>
  Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join('');

/** Older writers do not mark text, so any bytes may be some. Those that are not stay distinct. */
function stringFromBytes(bytes?: Uint8Array): SharedText | undefined {
  try {
    return bytes && new SharedText(utf8.decode(bytes));
  } catch {
    return bytes && new SharedText(hexOf(bytes));
  }
}

/** The shortest decimal that is this 32-bit float: 0.1, not 0.10000000149. */
function shortestFloat(value: number): number {
  for (let digits = 6; digits < 9; digits++) {
    const short = Number(value.toPrecision(digits));
    if (Math.fround(short) === value) return short;
  }
  return value;
}

/** For the types that hyparquet does not give as they were written. */
function plainValue(value: unknown, column: SchemaTree): unknown {
  const { element, children } = column;
  if (value instanceof Uint8Array) return hexOf(value);
  if (Array.isArray(value)) {
    // The schema of a list's items lies under the levels that Parquet wraps them in.
    const [repeated] = children;
    const item = repeated?.children.length === 1 ? repeated.children[0] : repeated;
    return value.map((inner) => plainValue(inner, item ?? column));
  }
  if (typeof value === 'number') return plainNumber(value, element);
  if (typeof value !== 'object' || !value) return value;
  const members = value as Record<string, unknown>;
  for (const child of children) {
    const { name } = child.element;
    if (Object.hasOwn(members, name)) members[name] = plainValue(members[name], child);
  }
  return value;
}

function plainNumber(value: number, { name, type, converted_type }: SchemaElement): number {
  if (converted_type === 'DECIMAL' && Math.abs(value) > Number.MAX_SAFE_INTEGER) {
    throw badData(`"${name}" has more digits than a number keeps. Write that column as text.`);
  }
  return type === 'FLOAT' ? shortestFloat(value) : value;
}

const isPlain = ({ element, children }: SchemaTree): boolean =>
  element.type !== 'FLOAT' &&
  element.type !== 'FIXED_LEN_BYTE_ARRAY' &&
  element.converted_type !== 'DECIMAL' &&
  children.every(isPlain);

type Reading = Pick<ParquetReadOptions, 'file' | 'compressors' | 'parsers'> & {
  metadata: FileMetaData;
};

/** One column of a row group, decoded a few pages at a time. */
class ColumnReader {
  #pages: ColumnData[] = [];

  constructor(
    private readonly reading: Reading,
    private readonly column: SchemaTree,
    private readonly groupEnd: number,
  ) {}

  /** The page that holds the row. Rows are asked for in order. */
  async pageAt(row: number): Promise<ColumnData> {
    this.#pages = this.#pages.filter(({ rowEnd }) => rowEnd > row);
    if (this.#pages.length === 0) await this.#decodeFrom(row);
    const [page] = this.#pages;
    if (!page || page.rowStart > row) throw new Error(`"${this.column.element.name}" lacks rows`);
    return page;
  }

  async #decodeFrom(row: number): Promise<void> {
    const { column, groupEnd } = this;
    // hyparquet skips no page of a nested column, so that is read to its end at once.
    const isFlat = column.children.length === 0 && column.element.repetition_type !== 'REPEATED';
    const pages: ColumnData[] = [];
    await parquetRead({
      ...this.reading,
      columns: [column.element.name],
      // Asked for the first row of a page, it would decode the page before it too.
      rowStart: isFlat ? Math.min(row + 1, groupEnd - 1) : row,
      rowEnd: isFlat ? Math.min(row + rowsAtOnce, groupEnd) : groupEnd,
      onChunk: (page) => pages.push(page),
    });
    this.#pages = pages.filter(({ rowEnd }) => rowEnd > row);
    for (const page of isPlain(column) ? [] : this.#pages) {
      page.columnData = Array.from<unknown, unknown>(page.columnData, (value) =>
        plainValue(value, column),
      );
    }
  }
}

async function* piecesOf(reading: Reading): AsyncGenerator<Piece> {
  const columns = parquetSchema(reading.metadata).children;
  const encoder = new ObjectEncoder();
  let row = 0;
  try {
    for (const group of reading.metadata.row_groups) {
      const groupEnd = row + Number(group.num_rows);
      const readers = columns.map((column) => ({
        name: column.element.name,
        reader: new ColumnReader(reading, column, groupEnd),
      }));
      while (row < groupEnd) {
        let end = groupEnd;
        const parts: ColumnPart[] = [];
        for (const { name, reader } of readers) {
          const { columnData, rowStart, rowEnd } = await reader.pageAt(row);
          parts.push({ name, values: columnData, offset: row - rowStart });
          end = Math.min(end, rowEnd);
          // An empty piece lets the load pause between columns.
          yield { text: '[]', loaded: row };
        }
        yield* encoder.encodeColumns(end - row, parts);
        row = end;
      }
    }
  } catch (cause) {
    throw unreadable('The Parquet file', cause);
  }
}

function checkSize({ row_groups: groups, num_rows: stated }: FileMetaData): void {
  let rows = 0;
  let bytes = 0;
  for (const group of groups) {
    rows += Number(group.num_rows);
    for (const { meta_data } of group.columns) bytes += Number(meta_data?.total_uncompressed_size);
  }
  if (rows !== Number(stated)) throw new Error('its counts of rows disagree');
  if (rows > mostRows) {
    throw new CrosstallyError(
      'too_large',
      `The file passes the limit of ${String(mostRows)} rows.`,
    );
  }
  checkUnpackedSize(bytes);
}

/** hyparquet itself unpacks Snappy, which most files use. The others are a download of their own. */
async function compressorsFor({ row_groups: groups }: FileMetaData) {
  const codecs = groups.flatMap(({ columns }) => columns.map(({ meta_data }) => meta_data?.codec));
  if (codecs.every((codec) => codec === 'SNAPPY' || codec === 'UNCOMPRESSED')) return undefined;
  const { compressors, decompressLz4Raw } = await import('hyparquet-compressors');
  // The library fails on the empty page of a column without values.
  const LZ4_RAW = (input: Uint8Array, length: number) =>
    length === 0 ? new Uint8Array() : decompressLz4Raw(input, length);
  return { ...compressors, LZ4_RAW };
}

export async function openParquet(blob: Blob): Promise<Content> {
  const days = new Map<number, SharedText>();
  function dateFromDays(day: number): SharedText {
    let text = days.get(day);
    if (!text) days.set(day, (text = new SharedText(new Date(day * 86_400_000).toISOString())));
    return text;
  }
  try {
    const file = await blob.arrayBuffer();
    const metadata = await parquetMetadataAsync(file);
    checkSize(metadata);
    const reading = {
      file,
      metadata,
      compressors: await compressorsFor(metadata),
      parsers: { stringFromBytes, dateFromDays },
    };
    return { format: 'parquet', pieces: piecesOf(reading), total: Number(metadata.num_rows) };
  } catch (cause) {
    throw unreadable('The Parquet file', cause);
  }
}
