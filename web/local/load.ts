import { CrosstallyError } from '../client/errors.js';
import type { Destination, Engine } from './engine.js';
import { piecesOfBlob, piecesOfText, type Piece } from './pieces.js';
import { createSheetSplitter, findDelimiter } from './sheet.js';
import { piecesOfRows } from './objects.js';
import type { LoadOptions, LoadReport, LoadSource } from './types.js';

// How long a load may keep the page from painting.
const longestTurnMs = 50;

function open(
  source: unknown,
  encoding?: string,
): [Iterable<Piece> | AsyncIterable<Piece>, number] {
  if (Array.isArray(source)) return [piecesOfRows(source), source.length];
  if (typeof source === 'string') return [piecesOfText(source), source.length];
  if (source instanceof Blob) return [piecesOfBlob(source, encoding), source.size];
  throw new CrosstallyError('invalid_request', 'load takes a list of records, text or a Blob.');
}

function formatOf(opening: string, { format }: { format?: string }): 'json' | 'jsonl' | 'sheet' {
  if (format === 'json' || format === 'jsonl') return format;
  if (format === 'csv' || format === 'tsv') return 'sheet';
  if (format !== undefined) {
    throw new CrosstallyError('invalid_request', 'options.format must be json, jsonl, csv or tsv.');
  }
  // A server's fallback page would otherwise load as a sheet of one column.
  if (/^\s*<(!doctype|html|\?xml)/i.test(opening)) {
    throw new CrosstallyError('invalid_data', 'The file is HTML or XML, not JSON, CSV or TSV.');
  }
  // JSON under a comment or a code fence is to be refused as JSON, not read as a sheet.
  return /^(.*\r?\n)?\s*(\{|\[\s*([[\]{"\d]|$))/.test(opening) ? 'json' : 'sheet';
}

/** Starts the engine's load, and returns the function that passes it each piece. */
function begin(engine: Engine, opening: string | undefined, options: LoadOptions) {
  const format = opening === undefined ? 'tape' : formatOf(opening, options);
  if (format !== 'sheet') {
    engine.call('beginLoad', JSON.stringify({ ...options, format }));
    return ({ text, words }: Piece) => {
      if (words) engine.giveWords(words);
      engine.call('read', text);
    };
  }
  const delimiter =
    options.delimiter ?? (options.format === 'tsv' ? '\t' : findDelimiter(opening ?? ''));
  engine.call('beginLoad', JSON.stringify({ ...options, format, delimiter }));
  const split = createSheetSplitter(delimiter);
  return ({ text }: Piece, isLast: boolean) => {
    engine.call('read', split(text, isLast));
  };
}

export async function load(
  destination: Destination,
  source: LoadSource,
  options: LoadOptions = {},
): Promise<LoadReport> {
  const { engine } = destination;
  const { signal, onProgress } = options;
  const [pieces, total] = open(source, options.encoding);
  const isFile = !Array.isArray(source);
  try {
    let read: ReturnType<typeof begin> | undefined;
    let turnStart = performance.now();
    for await (const piece of pieces) {
      const { text, loaded } = piece;
      signal?.throwIfAborted();
      read ??= begin(engine, isFile ? text : undefined, options);
      read(piece, loaded === total);
      onProgress?.({ loaded, total });
      if (performance.now() - turnStart < longestTurnMs) continue;
      await new Promise((resolve) => setTimeout(resolve));
      turnStart = performance.now();
    }
    if (!read) begin(engine, isFile ? '' : undefined, options);

    let report: unknown;
    await destination.commit(() => {
      signal?.throwIfAborted();
      report = engine.call('finishLoad');
      return true;
    });
    return report as LoadReport;
  } finally {
    if (!engine.isClosed) engine.call('abandonLoad');
  }
}
