// CSV and TSV whose cells a spreadsheet takes as text.
import Papa from 'papaparse';
import { inert } from './terminal.js';

export type Cell = string | number | boolean | undefined;

export const byteOrderMark = '\uFEFF';

// A spreadsheet runs a cell that starts like a formula. In some locales it also splits a line at
// semicolons, whatever the quotes say.
const formulaStart = /(^|[;\t\r\n])(?=[\s"]{0,64}[=+\-@＝＋－＠])/g;
const negativeNumber = /^-\d+(\.\d+)?(e[+-]?\d+)?$/i;

const asText = (text: string) =>
  negativeNumber.test(text) ? text : text.replaceAll(formulaStart, "$1'");

/** Control characters are data in a file, and are escaped only for a terminal. */
export function sheetLines(rows: Cell[][], delimiter: string, isTerminal: boolean): string {
  if (rows.length === 0) return '';
  const safe = (cell: Cell) =>
    typeof cell === 'string' ? asText(isTerminal ? inert(cell) : cell) : cell;
  const cells = rows.map((row) => row.map(safe));
  return `${Papa.unparse(cells, { delimiter, newline: '\n' })}\n`;
}
