/** How to read a file. The options of `load()`, and of a node's `load`. */
export interface FileOptions {
  /** Found from the file's first bytes by default. A text format may also be gzipped. */
  format?: 'csv' | 'tsv' | 'json' | 'jsonl' | 'xlsx' | 'parquet';
  /** Of text without a byte order mark. By default UTF-8. */
  encoding?: string;
  /** A workbook's sheet: its name, or its position from 1. */
  sheet?: string | number;
  delimiter?: string;
  /** The character around cells, or `false` if quotes are plain text. */
  quote?: string | false;
  /** What starts a row that is a comment, or `false` if none is. */
  comment?: string | false;
  /** Rows count from 1. */
  headerRow?: number;
  /** Rows to leave out. Every other row below the header is then a record. */
  skipRows?: readonly number[];
  /** The dotted path of the list of records in a JSON object. */
  records?: string;
  decimal?: '.' | ',';
  dateOrder?: 'day-first' | 'month-first';
  /** Codes for no value: in every field, or by field. */
  missing?: readonly MissingCode[] | Record<string, readonly MissingCode[]>;
  /** `{ field: separator }`, for cells that hold lists. */
  split?: Record<string, string>;
  /** Load the rows of a reference instead of records. */
  entity?: string;
}

type MissingCode = string | number | boolean;
