// Splits CSV and TSV with Papa Parse, into the form that the engine's SheetReader takes.
import Papa from 'papaparse';
import { CrosstallyError } from '../client/errors.js';

const cellEnd = '\0';
const rowEnd = '\x01';
const longestRow = 16 << 20;

function split(text: string, delimiter: string, hasMore: boolean): Papa.ParseResult<string[]> {
  const parser = new Papa.Parser({ delimiter, newline: '\n' });
  return parser.parse(text, 0, hasMore) as Papa.ParseResult<string[]>;
}

const unixLines = (text: string) => text.replace(/\r\n?/g, '\n');

/**
 * The delimiter that gives the most rows of one width. Papa's own guess is misled by titles and
 * by decimal commas.
 */
export function findDelimiter(opening: string): string {
  const declared = /^"?sep=(.)"?[\r\n]/i.exec(opening)?.[1];
  if (declared) return declared;
  const sample = unixLines(opening.slice(0, 1 << 16));
  let best = { delimiter: ',', rows: 0, width: 0 };
  for (const delimiter of ['\t', ';', ',', '|']) {
    const rowsByWidth = new Map<number, number>();
    for (const row of split(sample, delimiter, false).data.slice(0, 100)) {
      if (row.some(Boolean)) rowsByWidth.set(row.length, (rowsByWidth.get(row.length) ?? 0) + 1);
    }
    const [width = 1, rows = 0] =
      [...rowsByWidth].sort((a, b) => b[1] - a[1] || b[0] - a[0])[0] ?? [];
    if (width > 1 && (rows - best.rows || width - best.width) > 0)
      best = { delimiter, rows, width };
  }
  return best.delimiter;
}

/** Returns a function from the next piece of a file to the rows that it completes. */
export function createSheetSplitter(delimiter: string): (piece: string, isLast: boolean) => string {
  if (!delimiter || Papa.BAD_DELIMITERS.includes(delimiter)) {
    throw new CrosstallyError('invalid_request', 'options.delimiter cannot separate cells.');
  }
  let unfinished = '';
  let endedInReturn = false;
  let parsedLength = 0;
  let rowsBefore = 0;
  const fault = (row: number, cause: string) =>
    new CrosstallyError('invalid_data', `Row ${String(rowsBefore + row + 1)}: ${cause}`);

  return (piece, isLast) => {
    if (piece.includes(cellEnd) || piece.includes(rowEnd)) {
      throw new CrosstallyError(
        'invalid_data',
        'The file is not text. Save it as CSV in UTF-8, or load it with its encoding.',
      );
    }
    const text = unfinished + unixLines(endedInReturn ? piece.replace(/^\n/, '') : piece);
    endedInReturn = piece.endsWith('\r');
    // A long row is parsed again only when it has doubled, or time would grow with its square.
    if (!isLast && text.length < 2 * parsedLength) {
      unfinished = text;
      return '';
    }
    const { data, errors, meta } = split(text, delimiter, !isLast);
    // The unfinished row is parsed again with the next piece.
    const badRow = errors.find(({ row = 0 }) => isLast || row < data.length)?.row;
    if (badRow !== undefined) {
      throw fault(badRow, 'A quoted cell is not closed, or has a quote that is not doubled.');
    }
    unfinished = text.slice(meta.cursor);
    parsedLength = unfinished.length;
    const rows = data.map((row) => row.join(cellEnd) + rowEnd);
    const longRow = [...rows, unfinished].findIndex(({ length }) => length > longestRow);
    if (longRow >= 0) throw fault(longRow, 'It passes the limit of 16 MiB. Is a quote not closed?');
    rowsBefore += data.length;
    // Text pasted into one sheet from several places may spell é in two ways.
    return rows.join('').normalize();
  };
}
