// Reads a Parquet file with hyparquet, as objects.
import {
  parquetMetadataAsync,
  parquetScan,
  parquetSchema,
  type FileMetaData,
  type ParquetScan,
  type SchemaElement,
  type SchemaTree,
} from 'hyparquet';
import { CrosstallyError } from '../../client/errors.js';
import { badData, checkUnpackedSize, unreadable, type Content, type Piece } from './content.js';
import { ObjectEncoder } from './objects.js';

// As in include/crosstally/local/limits.hpp. A file says its size, so it is refused unread.
const mostRows = 10_000_000;
// Few enough that decoding one column of them does not hold up the page.
const rowsAtOnce = 1 << 17;

const utf8 = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });
const hexOf = (bytes: Uint8Array) =>
  Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join('');

/** Older writers do not mark text, so any bytes may be some. Those that are not stay distinct. */
function stringFromBytes(bytes?: Uint8Array): string | undefined {
  try {
    return bytes && utf8.decode(bytes);
  } catch {
    return bytes && hexOf(bytes);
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

async function readColumn(scan: ParquetScan, column: SchemaTree, rowStart: number, rowEnd: number) {
  const values = await scan.readColumn({ column: column.element.name, rowStart, rowEnd });
  if (values.length !== rowEnd - rowStart) throw new Error(`"${column.element.name}" lacks rows`);
  return isPlain(column)
    ? values
    : Array.from<unknown, unknown>(values, (value) => plainValue(value, column));
}

async function* piecesOf(scan: ParquetScan): AsyncGenerator<Piece> {
  const columns = parquetSchema(scan.metadata).children;
  const encoder = new ObjectEncoder();
  try {
    for (const group of scan.ranges) {
      for (let start = group.rowStart; start < group.rowEnd; start += rowsAtOnce) {
        const end = Math.min(start + rowsAtOnce, group.rowEnd);
        const values = new Map<string, ArrayLike<unknown>>();
        for (const column of columns) {
          values.set(column.element.name, await readColumn(scan, column, start, end));
          yield { text: '[]', loaded: start };
        }
        yield* encoder.encodeColumns(end - start, values);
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
  const file = {
    byteLength: blob.size,
    slice: (start: number, end?: number) => blob.slice(start, end).arrayBuffer(),
  };
  const days = new Map<number, string>();
  function dateFromDays(day: number): string {
    let text = days.get(day);
    if (!text) days.set(day, (text = new Date(day * 86_400_000).toISOString()));
    return text;
  }
  try {
    const metadata = await parquetMetadataAsync(file);
    checkSize(metadata);
    const scan = await parquetScan({
      file,
      metadata,
      compressors: await compressorsFor(metadata),
      parsers: { stringFromBytes, dateFromDays },
    });
    return { format: 'parquet', pieces: piecesOf(scan), total: Number(metadata.num_rows) };
  } catch (cause) {
    throw unreadable('The Parquet file', cause);
  }
}
