// Files for the visitor to keep.
import { csvFormatRows } from 'd3-dsv';
import { countText, type Count } from '../words/figures.js';

export type Cell = string | number;

// A spreadsheet runs a cell that starts like a formula, and in some locales splits at semicolons.
const formulaStart = /(^|[;\t\r\n])(?=[\s"]{0,64}[=+\-@＝＋－＠])/g;
const safe = (cell: Cell): string =>
  typeof cell === 'number' ? String(cell) : cell.replace(formulaStart, "$1'");

/** Only an exact count is a number, so that a doubtful one cannot slip into a sum. */
export function countCell(count: Count | undefined): Cell {
  if (!count) return 'unknown';
  return count.atMost === undefined ? count.least : countText(count, String);
}

export const csvLines = (rows: Cell[][]): string =>
  rows.length > 0 ? `${csvFormatRows(rows.map((row) => row.map(safe)))}\n` : '';

const types = { csv: 'text/csv', json: 'application/json', svg: 'image/svg+xml' };

/** Saves `name`, followed by the time. */
export function saveFile(name: string, extension: keyof typeof types, parts: BlobPart[]): void {
  // Excel reads UTF-8 only after a byte order mark.
  const content = extension === 'csv' ? ['\uFEFF', ...parts] : parts;
  const link = document.createElement('a');
  link.href = URL.createObjectURL(new Blob(content, { type: types[extension] }));
  link.download = `${name}-${new Date().toISOString().slice(0, 19).replaceAll(':', '')}Z.${extension}`;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** Saves rows, each filled to the width of the first. */
export function saveCsv(name: string, rows: Cell[][]): void {
  const filled = rows.map((row) => (rows[0] ?? []).map((_, i) => row[i] ?? ''));
  saveFile(name, 'csv', [csvLines(filled)]);
}
