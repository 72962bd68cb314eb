// Reads one sheet of an Excel workbook with read-excel-file, as the rows of a CSV file.
import readWorkbook from 'read-excel-file/universal';
import { CrosstallyError } from '../../client/errors.js';
import type { LoadOptions } from '../types.js';
import { badData, unreadable, type Content, type Piece } from './content.js';
import { cellEnd, joinRows, rowEnd } from './rows.js';
import { unpackWorkbook, type MergedRange } from './workbook-parts.js';

interface Sheet {
  sheet: string;
  data: unknown[][];
}

const cellsInPiece = 1 << 13;

function chooseSheet(sheets: Sheet[], wanted: LoadOptions['sheet']): Sheet {
  const namesOf = (some: Sheet[]) => some.map(({ sheet }) => JSON.stringify(sheet)).join(', ');
  if (wanted !== undefined) {
    const named = sheets.find(({ sheet }, i) => sheet === wanted || i + 1 === wanted);
    if (named) return named;
    throw new CrosstallyError(
      'invalid_request',
      `The load option sheet is ${JSON.stringify(wanted)}, but the sheets are ${namesOf(sheets)}.`,
    );
  }
  const filled = sheets.filter(({ data }) => data.length > 0);
  if (filled.length > 1) {
    throw badData(
      `The workbook has the sheets ${namesOf(filled)}. Name one in the load option sheet.`,
    );
  }
  return filled[0] ?? { sheet: '', data: [] };
}

/** A cell that is merged over several rows is shown in them all, but stored in the first. */
function fillMerged(data: unknown[][], ranges: MergedRange[]): void {
  let cellsLeft = data.length * (data[0]?.length ?? 0);
  for (const { column, firstRow, lastRow } of ranges) {
    const [first, ...others] = data.slice(firstRow, lastRow + 1);
    if (!first || column >= first.length) continue;
    if ((cellsLeft -= others.length) < 0) throw badData("The sheet's merged cells overlap.");
    for (const row of others) row[column] ??= first[column];
  }
}

function textOfDate(date: Date): string {
  // A workbook keeps times as fractions of a day, which may fall a millisecond short.
  const time = date.getTime();
  const iso = new Date((time + 1) % 1000 === 0 ? time + 1 : time).toISOString();
  if (iso < '1900') return iso.slice(11, 19);
  return iso.replace('T00:00:00.000Z', '');
}

function textOf(cell: unknown, decimal: string): string {
  if (typeof cell === 'string') return cell.replaceAll(cellEnd, '').replaceAll(rowEnd, '');
  if (typeof cell === 'boolean') return String(cell);
  if (cell instanceof Date) return textOfDate(cell);
  if (typeof cell !== 'number') return '';
  // A spreadsheet shows 15 digits, so that 0.1 + 0.2 is 0.3.
  return String(Number.isInteger(cell) ? cell : Number(cell.toPrecision(15))).replace('.', decimal);
}

function* piecesOf(data: unknown[][], decimal: string): Generator<Piece> {
  const step = Math.ceil(cellsInPiece / ((data[0]?.length ?? 0) + 1));
  try {
    for (let start = 0; start < data.length; start += step) {
      const rows = data.slice(start, start + step);
      const text = joinRows(rows.map((row) => row.map((cell) => textOf(cell, decimal))));
      yield { text, loaded: start + rows.length };
    }
  } catch (cause) {
    throw unreadable('A date in the workbook', cause);
  }
}

export async function openWorkbook(blob: Blob, options: LoadOptions): Promise<Content> {
  try {
    const { archive, mergedBySheet } = unpackWorkbook(new Uint8Array(await blob.arrayBuffer()));
    const sheets: Sheet[] = await readWorkbook(new Blob([archive]));
    const chosen = chooseSheet(sheets, options.sheet);
    const { data } = chosen;
    fillMerged(data, mergedBySheet[sheets.indexOf(chosen)] ?? []);
    return { format: 'xlsx', pieces: piecesOf(data, options.decimal ?? '.'), total: data.length };
  } catch (cause) {
    throw unreadable('The workbook', cause);
  }
}
