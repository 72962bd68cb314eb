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

const namesOf = (sheets: Sheet[]) => sheets.map(({ sheet }) => JSON.stringify(sheet)).join(', ');
const isFilled = ({ data }: Sheet) => data.length > 0;

/** Notes have one cell of text in a row, at most. */
const isNotes = ({ data }: Sheet) =>
  data.every((row) => row.filter((cell) => cell !== null).length < 2) &&
  data.flat().every((cell) => cell === null || typeof cell === 'string');

function chooseSheet(sheets: Sheet[], wanted: LoadOptions['sheet']): Sheet {
  if (wanted !== undefined) {
    const named = sheets.find(({ sheet }, i) => sheet === wanted || i + 1 === wanted);
    if (named) return named;
    throw new CrosstallyError(
      'invalid_request',
      `The load option sheet is ${JSON.stringify(wanted)}, but the sheets are ${namesOf(sheets)}.`,
    );
  }
  const tables = sheets.filter((sheet) => !isNotes(sheet));
  const [chosen = { sheet: '', data: [] }, ...others] =
    tables.length > 0 ? tables : sheets.filter(isFilled);
  if (others.length === 0) return chosen;
  throw badData(
    `The workbook has the sheets ${namesOf([chosen, ...others])}. Name one in the load option sheet.`,
  );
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
    const { archive, details } = unpackWorkbook(new Uint8Array(await blob.arrayBuffer()));
    const sheets: Sheet[] = await readWorkbook(new Blob([archive]));
    const chosen = chooseSheet(sheets, options.sheet);
    const { data } = chosen;
    const { merged = [], uncomputed } = details[sheets.indexOf(chosen)] ?? {};
    if (uncomputed) {
      throw badData(
        `The formula in ${uncomputed} has no stored result. Open the workbook in a spreadsheet program and save it.`,
      );
    }
    fillMerged(data, merged);
    const unread = sheets.filter((sheet) => sheet !== chosen && isFilled(sheet));
    const isGuessed = options.sheet === undefined && unread.length > 0;
    return {
      format: 'xlsx',
      pieces: piecesOf(data, options.decimal ?? '.'),
      total: data.length,
      warnings: isGuessed ? [`${namesOf(unread)} was taken for notes and left out.`] : [],
    };
  } catch (cause) {
    throw unreadable('The workbook', cause);
  }
}
