// Splits CSV and TSV with Papa Parse, into the form that the engine's SheetReader takes.
import Papa from 'papaparse';
import type { LoadOptions } from '../types.js';
import { badData, type Piece, type TextPiece } from './content.js';
import { cellEnd, joinRows, normalized, rowEnd } from './rows.js';

type Rows = Omit<Piece, 'loaded'>;

const longestRow = 16 << 20;

// No file that is taken holds `cellEnd`, so as a quote it matches nothing.
const quoteOf = ({ quote = '"' }: LoadOptions) => (quote === false ? cellEnd : quote);

function parse(text: string, delimiter: string, options: LoadOptions, hasMore: boolean) {
  const parser = new Papa.Parser({ delimiter, newline: '\n', quoteChar: quoteOf(options) });
  return parser.parse(text, 0, hasMore) as Papa.ParseResult<string[]>;
}

// Files that were joined end to end keep their byte order marks.
const unixLines = (text: string) =>
  (text.includes('\r') ? text.replace(/\r\n?/g, '\n') : text).replaceAll('\ufeff', '');

/**
 * The delimiter that gives the most rows of one width. Papa's own guess is misled by titles and
 * by decimal commas.
 */
export function findDelimiter(opening: string, options: LoadOptions): string {
  const declared = /^"?sep=(.)"?[\r\n]/i.exec(opening)?.[1];
  if (declared) return declared;
  const lines = unixLines(opening).split('\n');
  const comment = typeof options.comment === 'string' ? options.comment : '#';
  const table = lines.filter((line) => !line.startsWith(comment));
  const sample = (table.some(Boolean) ? table : lines).join('\n');

  let best = { delimiter: ',', rows: 0, width: 0 };
  for (const delimiter of ['\t', ';', ',', '|']) {
    const rowsByWidth = new Map<number, number>();
    for (const row of parse(sample, delimiter, options, false).data.slice(0, 100)) {
      if (row.some(Boolean)) rowsByWidth.set(row.length, (rowsByWidth.get(row.length) ?? 0) + 1);
    }
    const [width = 1, rows = 0] =
      [...rowsByWidth].sort((a, b) => b[1] - a[1] || b[0] - a[0])[0] ?? [];
    if (width > 1 && (rows - best.rows || width - best.width) > 0)
      best = { delimiter, rows, width };
  }
  return best.delimiter;
}

/**
 * Whether a quoted cell may have swallowed rows. Many programs that write tabs or bars never quote.
 * Those that write CSV do, so there it takes several lines that each look like a whole row.
 */
function mayHoldRows(row: string[], delimiter: string): boolean {
  if (!row.some((cell) => cell.includes('\n') && cell.includes(delimiter))) return false;
  if (delimiter !== ',' && delimiter !== ';') return true;
  const lines = row.join(delimiter).split('\n');
  const isWholeRow = (line: string) =>
    line.split(delimiter).length === row.length && !line.includes(`${delimiter} `);
  return lines.length > 2 && lines.every(isWholeRow);
}

/** Turns pieces that are cut anywhere into pieces of whole rows. */
export async function* splitRows(
  pieces: AsyncIterable<TextPiece>,
  delimiter: string,
  options: LoadOptions,
): AsyncGenerator<Piece> {
  let unfinished = '';
  let parsedLength = 0;
  let rowsBefore = 0;

  function refuse(row: number, cause: string): void {
    if (row >= 0) throw badData(`Row ${String(rowsBefore + row + 1)}: ${cause}`);
  }

  /** Without a quote, every line is a row, and nothing needs parsing. */
  function takePlainRows(): Rows {
    const lines = unfinished.slice(0, unfinished.lastIndexOf('\n') + 1);
    unfinished = unfinished.slice(lines.length);
    parsedLength = unfinished.length;
    for (let at = 0; (at = lines.indexOf('\n', at) + 1) > 0;) rowsBefore++;
    return { text: normalized(lines), between: delimiter };
  }

  function takeRows(isLast: boolean): Rows {
    const mayBeLong = unfinished.length > longestRow;
    const isPlain = /^[\t -~]$/.test(delimiter) && !unfinished.includes(quoteOf(options));
    if (isPlain && !isLast && !mayBeLong) return takePlainRows();
    const { data, errors, meta } = parse(unfinished, delimiter, options, !isLast);
    // The unfinished row is parsed again with the next piece.
    refuse(
      errors.find(({ row = 0 }) => isLast || row < data.length)?.row ?? -1,
      'A quoted cell is not closed, or has a quote that is not doubled. ' +
        'If quotes are plain text in this file, set the load option quote to false.',
    );
    if (options.quote === undefined && unfinished.includes('"')) {
      refuse(
        data.findIndex((row) => mayHoldRows(row, delimiter)),
        'A quote here makes one cell of what may be several rows. Set the load option quote ' +
          'to false if quotes are plain text in this file, or to "\\"" if they enclose cells.',
      );
    }
    unfinished = unfinished.slice(meta.cursor);
    parsedLength = unfinished.length;
    if (mayBeLong) {
      refuse(
        [...data.map((row) => row.join()), unfinished].findIndex((row) => row.length > longestRow),
        'It passes the limit of 16 MiB. Is a quote not closed?',
      );
    }
    rowsBefore += data.length;
    return { text: joinRows(data) };
  }

  let endedInReturn = false;
  let loaded = 0;
  for await (const piece of pieces) {
    const { text } = piece;
    if (text.includes(cellEnd) || text.includes(rowEnd)) {
      throw badData(
        'The file holds a NUL or U+0001 character, so it is not plain text. If it is UTF-16, set ' +
          'the load option encoding to "utf-16le". Otherwise remove them, or save it as CSV.',
      );
    }
    unfinished += unixLines(endedInReturn ? text.replace(/^\n/, '') : text);
    if (text) endedInReturn = text.endsWith('\r');
    loaded = piece.loaded;
    // A long row is parsed again only when it has doubled, or time would grow with its square.
    yield { ...(unfinished.length < 2 * parsedLength ? { text: '' } : takeRows(false)), loaded };
  }
  yield { ...takeRows(true), loaded };
}
