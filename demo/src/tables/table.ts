// A table of results, as the page shows it and the export writes it.
import type { Sqon } from 'crosstally';
import type { Count } from '../words/figures.js';

export interface TableCell {
  /** With neither a count nor a measure, the cell is not known. */
  count?: Count;
  /** What its percentage is of. */
  whole?: Count;
  measure?: { text: string; isExact: boolean };
  /** From 0 to 1. */
  shade?: number;
  /** Selects what the cell counts. */
  filters?: Sqon | null;
}

export interface TableRow {
  /** The field that it belongs to, in a table of several. */
  section?: string;
  label: string;
  isTotal?: boolean;
  cells: TableCell[];
}

export interface Table {
  title: string;
  /** The heading above the rows' labels. */
  corner: string;
  columns: string[];
  rows: TableRow[];
  notes: string[];
  /** The names of the aggregations that it is made of. */
  aggregations: string[];
}
