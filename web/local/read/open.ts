// Finds out what a source is, and opens it with the reader of its format.
import { CrosstallyError } from '../../client/errors.js';
import { readLocalFile } from '../../transport/local-file.js';
import type { LoadOptions } from '../types.js';
import { badData, type Content, type TextPiece } from './content.js';
import { ObjectEncoder } from './objects.js';
import { findDelimiter, splitRows } from './sheet.js';
import { bytesIn, piecesOfFile, piecesOfText, sizeOf, type File } from './text.js';

const openingLength = 1 << 16;
const fileName = /^[^\n,;\t{[]+\.(csv|tsv|txt|json|jsonl|ndjson|gz|xlsx|parquet)$/i;

function textFormatOf(opening: string): 'json' | 'csv' {
  // A server's fallback page would otherwise load as a sheet of one column.
  if (/^\s*<(!doctype|html|\?xml)/i.test(opening)) {
    throw badData('The file is HTML or XML, not JSON, CSV or TSV.');
  }
  if (opening.startsWith('version https://git-lfs.')) {
    throw badData('The file is a Git LFS pointer, not the data that it stands for.');
  }
  // JSON under a comment or a code fence is to be refused as JSON, not read as a sheet.
  return /^(.*\r?\n)?\s*(\{|\[\s*([[\]{"\d]|$))/.test(opening) ? 'json' : 'csv';
}

async function openText(
  source: Generator<TextPiece> | AsyncGenerator<TextPiece>,
  total: number,
  options: LoadOptions,
): Promise<Content> {
  const opening: TextPiece = { text: '', loaded: 0 };
  while (opening.text.length < openingLength) {
    const next = await source.next();
    if (next.done) break;
    opening.text += next.value.text;
    opening.loaded = next.value.loaded;
  }
  const pieces = (async function* () {
    yield opening;
    yield* source;
  })();

  const format = options.format ?? textFormatOf(opening.text);
  if (format === 'json' || format === 'jsonl') return { format, pieces, total };
  const delimiter =
    options.delimiter ?? (format === 'tsv' ? '\t' : findDelimiter(opening.text, options));
  return { format, delimiter, pieces: splitRows(pieces, delimiter, options), total };
}

async function openFile(file: File, options: LoadOptions): Promise<Content> {
  const start = String.fromCharCode(...(await bytesIn(file, 0, 5)));
  const isFormat = (format: string, signature: string) =>
    options.format ? options.format === format : start.startsWith(signature);
  if (isFormat('xlsx', 'PK\x03\x04')) {
    return (await import('./workbook.js')).openWorkbook(new Blob([file]), options);
  }
  // The fifth byte opens a page or the metadata, and tells Parquet from a column named PAR1.
  if (isFormat('parquet', 'PAR1\x15'))
    return (await import('./parquet.js')).openParquet(new Blob([file]));
  if (start.startsWith('\xd0\xcf\x11\xe0')) {
    throw badData('The file is an old .xls workbook, or has a password. Save it as plain .xlsx.');
  }
  const isGzip = start.startsWith('\x1f\x8b');
  return openText(piecesOfFile(file, isGzip, options.encoding), sizeOf(file), options);
}

export async function open(source: unknown, options: LoadOptions): Promise<Content> {
  if (source instanceof Blob) return openFile(source, options);
  if (source instanceof ArrayBuffer) return openFile(new Uint8Array(source), options);
  if (ArrayBuffer.isView(source)) {
    const { buffer, byteOffset, byteLength } = source;
    return openFile(new Uint8Array(buffer as ArrayBuffer, byteOffset, byteLength), options);
  }
  if (source instanceof URL && source.protocol === 'file:') {
    return openFile(await readLocalFile(source), options);
  }
  if (Array.isArray(source)) {
    return { pieces: new ObjectEncoder().encode(source), total: source.length };
  }
  const isText = options.format !== 'xlsx' && options.format !== 'parquet';
  // Text is never opened as a path, since it may come from a stranger.
  if (typeof source === 'string' && isText && !(source.length < 4096 && fileName.test(source))) {
    return openText(piecesOfText(source), source.length, options);
  }
  throw new CrosstallyError(
    'invalid_request',
    "load takes a list of records, a file's text, a Blob, bytes or, in Node, a file: URL. " +
      'For a path, pass pathToFileURL(path).',
  );
}
