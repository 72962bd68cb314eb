// Records as lines of CSV, TSV or JSON.
import { extname } from 'node:path';
import type { Hit } from 'crosstally';
import { fail } from '../failure.js';
import { own } from '../json-input.js';
import { byteOrderMark, sheetLines, type Cell } from '../output/sheet.js';
import { inertJson } from '../output/terminal.js';

export type Format = 'csv' | 'tsv' | 'jsonl';

const formatsByExtension = new Map<string, Format>([
  ['.tsv', 'tsv'],
  ['.jsonl', 'jsonl'],
  ['.ndjson', 'jsonl'],
]);

export function formatOfFile(path = ''): Format {
  const extension = extname(path).toLowerCase();
  if (['.json', '.xlsx', '.xls', '.parquet', '.gz', '.zip'].includes(extension)) {
    fail(`An export is not a ${extension} file: end its name with .csv, .tsv or .jsonl.`);
  }
  return formatsByExtension.get(extension) ?? 'csv';
}

export interface Writer {
  head: string;
  lines(hits: Hit[]): string;
}

/** A list of several values is written as JSON, since any separator may occur in a value. */
function cellOf(value: Hit['fields'][string] | undefined): Cell {
  if (!Array.isArray(value)) return value;
  return value.length > 1 ? JSON.stringify(value) : (value[0] ?? undefined);
}

/** The name, made unlike that of any field. */
const apartFrom = (fields: string[], name: string): string =>
  fields.includes(name) ? apartFrom(fields, `_${name}`) : name;

export function createWriter(
  format: Format,
  fields: string[],
  { isTerminal, bom }: { isTerminal: boolean; bom?: boolean },
): Writer {
  const nodeColumn = apartFrom(fields, '_node');
  const idColumn = apartFrom(fields, '_id');
  if (format === 'jsonl') {
    const lineOf = (hit: Hit) =>
      `${inertJson({ [nodeColumn]: hit.nodeId, [idColumn]: hit.id, ...hit.fields })}\n`;
    return { head: '', lines: (hits) => hits.map(lineOf).join('') };
  }
  const linesOf = (rows: Cell[][]) => sheetLines(rows, format === 'tsv' ? '\t' : ',', isTerminal);
  const rowOf = (hit: Hit) => [
    hit.nodeId,
    hit.id,
    ...fields.map((name) => cellOf(own(hit.fields, name))),
  ];
  return {
    head: (bom ? byteOrderMark : '') + linesOf([[nodeColumn, idColumn, ...fields]]),
    lines: (hits) => linesOf(hits.map(rowOf)),
  };
}
