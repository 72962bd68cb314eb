// What read-excel-file leaves to its caller: the limits on a workbook's size, merged cells, and
// formulas that were never computed.
import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate';
import { CrosstallyError } from '../../client/errors.js';
import { badData, checkUnpackedSize } from './content.js';

/** Counts from 0. */
export interface MergedRange {
  column: number;
  firstRow: number;
  lastRow: number;
}

// The library holds a whole workbook in memory, and every cell up to a sheet's last filled one.
const mostBytes = 256 << 20;
const mostCells = 50_000_000;
const mostRows = 1 << 20;

const workbookPath = 'xl/workbook.xml';
const relationsPath = 'xl/_rels/workbook.xml.rels';

const tagsOf = (xml: string, name: string) =>
  xml.matchAll(new RegExp(`<(?:\\w+:)?${name}\\s[^<>]*>`, 'g'));

const attributeOf = (tag: string, name: string) =>
  new RegExp(`[\\s:]${name}=["']([^"']*)`).exec(tag)?.[1] ?? '';

const columnOf = (letters: string) =>
  Array.from(letters).reduce((column, letter) => column * 26 + parseInt(letter, 36) - 9, 0);

function cellsOf(xml: string): number {
  let rows = 0;
  let filledRows = 0;
  let lastColumn = '';
  const places = /<(?:\w+:)?(?:c|row)\s(?:[^<>]*\s)?r=["']([A-Z]*)(\d+)[^<>]*>/g;
  for (const [tag, letters = '', row] of xml.matchAll(places)) {
    rows = Math.max(rows, Number(row));
    if (!letters || tag.endsWith('/>')) continue;
    filledRows = Math.max(filledRows, Number(row));
    if (letters.length > lastColumn.length) lastColumn = letters;
    if (letters.length === lastColumn.length && letters > lastColumn) lastColumn = letters;
  }
  return rows > mostRows ? Infinity : rows + filledRows * columnOf(lastColumn);
}

function mergedRangesOf(xml: string): MergedRange[] {
  return [...tagsOf(xml, 'mergeCell')].map(([tag]) => {
    const [, letters = '', first, last] =
      /^([A-Z]+)(\d+):[A-Z]+(\d+)$/.exec(attributeOf(tag, 'ref')) ?? [];
    return {
      column: columnOf(letters) - 1,
      firstRow: Number(first) - 1,
      lastRow: Number(last) - 1,
    };
  });
}

/** The address of a cell whose formula has no result, as scripts that write workbooks leave it. */
function uncomputedCellOf(xml: string): string | undefined {
  const cell = /(<c\s[^<>]*>)<f(?:\s[^<>]*)?(?:\/>|>[^<]*<\/f>)(?:<v\s*\/>|<v><\/v>)?<\/c>/g;
  for (const [, tag = ''] of xml.matchAll(cell)) {
    // Empty text is a result.
    if (attributeOf(tag, 't') !== 'str') return attributeOf(tag, 'r');
  }
  return undefined;
}

/** The path of each sheet in the archive, in the workbook's order. */
function sheetPathsOf(workbook: string, relations: string): string[] {
  const paths = new Map<string, string>();
  for (const [tag] of tagsOf(relations, 'Relationship')) {
    const target = attributeOf(tag, 'Target');
    paths.set(attributeOf(tag, 'Id'), target.startsWith('/') ? target.slice(1) : `xl/${target}`);
  }
  return [...tagsOf(workbook, 'sheet')].map(([tag]) => paths.get(attributeOf(tag, 'id')) ?? '');
}

/**
 * The `archive` is no longer compressed. The library would unpack a compressed one in a worker,
 * which a page's Content-Security-Policy may forbid.
 */
export function unpackWorkbook(bytes: Uint8Array) {
  let size = 0;
  const parts = unzipSync(bytes, {
    filter({ name, size: packedSize, originalSize }) {
      if (!/\.xml(\.rels)?$/.test(name)) return false;
      checkUnpackedSize((size += Math.max(packedSize, originalSize)), mostBytes);
      return true;
    },
  });
  const xmlOf = (path: string) => strFromU8(parts[path] ?? new Uint8Array());
  const workbook = xmlOf(workbookPath);
  if (!workbook) {
    throw badData(
      'The file is a zip archive, but no .xlsx workbook. Unpack it, or save it as .xlsx.',
    );
  }
  // The library knows only one of the two ways to say that dates count from 1904.
  parts[workbookPath] = strToU8(workbook.replace('date1904="true"', 'date1904="1"'));

  let cells = 0;
  const details = new Map<string, { merged: MergedRange[]; uncomputed?: string }>();
  for (const path of Object.keys(parts)) {
    const xml = xmlOf(path);
    if (!xml.includes('sheetData')) continue;
    details.set(path, { merged: mergedRangesOf(xml), uncomputed: uncomputedCellOf(xml) });
    cells += cellsOf(xml);
  }
  if (cells > mostCells) {
    throw new CrosstallyError(
      'too_large',
      `The workbook passes the limit of ${String(mostCells)} cells. Look for a stray cell far from the table.`,
    );
  }
  return {
    archive: zipSync(parts, { level: 0 }),
    details: sheetPathsOf(workbook, xmlOf(relationsPath)).map((path) => details.get(path)),
  };
}
