// Reads a Parquet file with hyparquet: most columns one by one, and nested ones as objects.
import {
  flatten,
  parquetMetadataAsync,
  parquetRead,
  parquetSchema,
  type ColumnData,
  type DecodedArray,
  type FileMetaData,
  type RowGroup,
  type SchemaElement,
  type SchemaTree,
} from 'hyparquet';
import { convert, DEFAULT_PARSERS } from 'hyparquet/src/convert.js';
import { getSchemaPath } from 'hyparquet/src/schema.js';
import { CrosstallyError } from '../../client/errors.js';
import { badData, checkUnpackedSize, unreadable, type Content, type Piece } from './content.js';
import { ObjectEncoder, plainValueOf, type NamedValues } from './objects.js';
import { ColumnEncoder } from './parquet-column.js';
import { checkedPages, flatPages, metaOf, type Chunk, type Decoder } from './parquet-pages.js';

// As in include/crosstally/local/limits.hpp. A file says its size, so it is refused unread.
const mostRows = 10_000_000;
// What a value of a list takes once it is decoded, however tightly it is packed.
const bytesOfListedValue = 8;

// An empty piece lets the load pause.
const pause: Piece = { text: '[]', loaded: 0 };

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

/** In a browser each call of the decoder costs more than a short text does, so one serves all. */
function stringsFromBytes(texts: Uint8Array[]): unknown[] {
  const joined = new Uint8Array(texts.reduce((size, { length }) => size + length + 1, -1));
  let at = 0;
  for (const bytes of texts) {
    joined.set(bytes, at);
    at += bytes.length + 1;
  }
  const strings = stringFromBytes(joined)?.split('\0');
  // Unless one of them holds a NUL, or is no text.
  return strings?.length === texts.length ? strings : texts.map(stringFromBytes);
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
  if (typeof value === 'bigint') return plainValueOf(value);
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

/** What some stored values of a column that is not nested are in JSON. */
function jsonValuesOf(stored: unknown[], column: SchemaTree, decoder: Decoder): unknown[] {
  const texts: Uint8Array[] = [];
  const parsers = { ...decoder.parsers, stringFromBytes: (bytes: Uint8Array) => texts.push(bytes) };
  const values = convert(stored, { ...decoder, parsers }) as unknown[];
  return texts.length > 0
    ? stringsFromBytes(texts)
    : values.map((value) => plainValue(value, column));
}

const holdsObjects = ({ element, children }: SchemaTree): boolean =>
  children.length > 0 ||
  element.repetition_type === 'REPEATED' ||
  element.converted_type === 'JSON' ||
  ['GEOMETRY', 'GEOGRAPHY'].includes(element.logical_type?.type ?? '');

/** The columns to read as objects. A column `a.b` joins a column `a`, as they may be one field. */
function objectColumnsOf(columns: SchemaTree[]): SchemaTree[] {
  const nameOf = ({ element }: SchemaTree) => element.name.normalize();
  const names = new Set<string>();
  for (const name of columns.map(nameOf)) {
    if (names.has(name)) throw badData(`The Parquet file has two columns named "${name}".`);
    names.add(name);
  }
  const rootOf = (column: SchemaTree) => nameOf(column).split('.')[0];
  const roots = new Set(columns.filter(holdsObjects).map(rootOf));
  return columns.filter((column) => roots.has(rootOf(column)));
}

type Reading = Pick<Decoder, 'compressors' | 'parsers'> & {
  file: ArrayBuffer;
  metadata: FileMetaData;
};

/** One row group. Each piece's `loaded` is a row of the file, up to which its columns are read. */
class GroupReader {
  readonly rows: number;
  /** By the name of the column at the top. */
  readonly #chunks = new Map<string | undefined, Chunk[]>();

  constructor(
    private readonly reading: Reading,
    group: RowGroup,
    private readonly firstRow: number,
  ) {
    const { metadata, compressors, parsers } = reading;
    this.rows = Number(group.num_rows);
    for (const meta of group.columns.map(metaOf)) {
      const { path_in_schema: pathInSchema, type, codec } = meta;
      const schemaPath = getSchemaPath(metadata.schema, pathInSchema);
      const { element } = schemaPath.at(-1) as SchemaTree;
      const decoder = { pathInSchema, type, codec, schemaPath, element, compressors, parsers };
      const [name] = pathInSchema;
      this.#chunks.set(name, [...(this.#chunks.get(name) ?? []), { meta, decoder }]);
    }
  }

  *column(column: SchemaTree): Generator<Piece> {
    const { name } = column.element;
    const [chunk] = this.#chunks.get(name) ?? [];
    if (!chunk) throw new Error(`"${name}" lacks rows`);
    const encoder = new ColumnEncoder(name, this.firstRow, (stored) =>
      jsonValuesOf(stored, column, chunk.decoder),
    );
    for (const page of flatPages(this.reading.file, chunk, this.rows)) {
      yield pause;
      yield* encoder.encode(page);
    }
  }

  async *objects(columns: SchemaTree[], encoder: ObjectEncoder): AsyncGenerator<Piece> {
    const named: NamedValues[] = [];
    for (const column of columns) {
      const { name } = column.element;
      for (const chunk of this.#chunks.get(name) ?? []) {
        const pages = checkedPages(this.reading.file, chunk, Number(chunk.meta.num_values));
        while (!pages.next().done) yield pause;
      }
      named.push({ name, values: await this.#decode(column) });
      yield pause;
    }
    yield* encoder.encodeColumns(this.rows, named);
  }

  async #decode(column: SchemaTree): Promise<DecodedArray> {
    const { name } = column.element;
    const parts: ColumnData[] = [];
    await parquetRead({
      ...this.reading,
      columns: [name],
      rowStart: this.firstRow,
      rowEnd: this.firstRow + this.rows,
      onChunk: (part) => parts.push(part),
    });
    const values = flatten(parts.map(({ columnData }) => columnData));
    if (values.length !== this.rows) throw new Error(`"${name}" does not fit its rows`);
    return isPlain(column)
      ? values
      : Array.from<unknown, unknown>(values, (value) => plainValue(value, column));
  }
}

async function* piecesOf(reading: Reading): AsyncGenerator<Piece> {
  try {
    const columns = parquetSchema(reading.metadata).children;
    const asObjects = objectColumnsOf(columns);
    const oneByOne = columns.filter((column) => !asObjects.includes(column));
    const encoder = new ObjectEncoder();
    let firstRow = 0;
    for (const group of reading.metadata.row_groups.filter(({ num_rows }) => num_rows > 0)) {
      const reader = new GroupReader(reading, group, firstRow);
      // Objects add rows, and so come first.
      const passes = [
        ...(asObjects.length > 0 ? [reader.objects(asObjects, encoder)] : []),
        ...oneByOne.map((column) => reader.column(column)),
      ];
      for (const [done, pass] of passes.entries()) {
        for await (const piece of pass) {
          const rows = done * reader.rows + Math.max(piece.loaded - firstRow, 0);
          yield { ...piece, loaded: firstRow + Math.floor(rows / passes.length) };
        }
      }
      firstRow += reader.rows;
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
    if (!(group.num_rows >= 0)) throw new Error('a row group has no count of rows');
    for (const { total_uncompressed_size, num_values } of group.columns.map(metaOf)) {
      const listed = num_values > group.num_rows ? Number(num_values) : 0;
      bytes += Math.max(Number(total_uncompressed_size), listed * bytesOfListedValue);
    }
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
  try {
    const file = await blob.arrayBuffer();
    const metadata = await parquetMetadataAsync(file);
    checkSize(metadata);
    const reading = {
      file,
      metadata,
      compressors: await compressorsFor(metadata),
      parsers: { ...DEFAULT_PARSERS, stringFromBytes },
    };
    return { format: 'parquet', pieces: piecesOf(reading), total: Number(metadata.num_rows) };
  } catch (cause) {
    throw unreadable('The Parquet file', cause);
  }
}
