// Hands a column that has at most one value in a row to the engine's ObjectReader, whose header
// describes the form. A value that repeats is converted, and crosses, only once.
import type { DecodedArray } from 'hyparquet';
import type { Piece } from './content.js';
import type { FlatPage } from './parquet-pages.js';

const rowsInPiece = 1 << 13;
// Keeps a piece of long texts small.
const bytesInPiece = 1 << 20;
// A column with more numbers than this repeats them too seldom for a lookup to pay.
const mostRemembered = 1 << 16;

/** Encodes one column of one row group. */
export class ColumnEncoder {
  readonly #words = new Int32Array(rowsInPiece);
  readonly #wordOfNumber = new Map<unknown, number>();
  #dictionary: DecodedArray | undefined;
  #wordOfEntry = new Int32Array();
  #fresh: unknown[] = [];
  #freshBytes = 0;
  #lastWord = 0;
  // The page's next row and next value.
  #row = 0;
  #value = 0;

  /** `convert` turns stored values into those of JSON. */
  constructor(
    private readonly name: string,
    private firstRow: number,
    private readonly convert: (stored: unknown[]) => unknown[],
  ) {}

  /** `loaded` is the last row of each piece. */
  *encode(page: FlatPage): Generator<Piece> {
    if (page.dictionary && page.dictionary !== this.#dictionary) {
      this.#dictionary = page.dictionary;
      this.#wordOfEntry = new Int32Array(page.dictionary.length);
    }
    for (this.#row = this.#value = 0; this.#row < page.rows;) {
      const { name, firstRow } = this;
      const known = this.#lastWord;
      const words = this.#fill(page);
      const text = JSON.stringify({ name, firstRow, known, values: this.convert(this.#fresh) });
      this.#fresh = [];
      this.#freshBytes = 0;
      yield { words, text, loaded: (this.firstRow += words.length) };
    }
    if (this.#value !== page.values.length) throw new Error("a page's values do not fit its rows");
  }

  #fill({ rows, levels, values, dictionary }: FlatPage): Int32Array {
    const words = this.#words;
    const first = this.#row;
    const most = Math.min(rows - first, rowsInPiece);
    const isRequired = levels.length === 0;
    let size = 0;
    let next = this.#value;
    for (; size < most && this.#freshBytes < bytesInPiece; size++) {
      if (!isRequired && levels[first + size] === 0) words[size] = 0;
      else if (dictionary) words[size] = this.#wordAt(values[next++] as number, dictionary);
      else words[size] = this.#wordOf(values[next++]);
    }
    this.#row += size;
    this.#value = next;
    return words.subarray(0, size);
  }

  #wordAt(entry: number, dictionary: DecodedArray): number {
    const word = this.#wordOfEntry[entry];
    if (word === undefined) throw new Error('a page names a value that its dictionary lacks');
    return word || (this.#wordOfEntry[entry] = this.#add(dictionary[entry]));
  }

  #wordOf(value: unknown): number {
    const known = this.#wordOfNumber;
    if (typeof value === 'object' || known.size >= mostRemembered) return this.#add(value);
    let word = known.get(value);
    if (word === undefined) known.set(value, (word = this.#add(value)));
    return word;
  }

  #add(value: unknown): number {
    this.#fresh.push(value);
    if (value instanceof Uint8Array) this.#freshBytes += value.length;
    return ++this.#lastWord;
  }
}
