// Hands objects to the engine's ObjectReader, whose header describes the words. Each name, and each
// value that repeats, crosses as text only once.
import { badData, type Piece } from './content.js';

const knownValue = 0;
const keptValue = 1;
const singleValue = 2;
const newMember = 3;
const endOfRecord = 4;
const beginItem = 5;
const endItems = 6;
const beginItems = 7;
const inListBit = 8;
const numberShift = 4;

// A field with more values than this repeats them too seldom for a lookup to pay.
const mostKeptValues = 4096;
const recentSlots = 1 << 13;
const deepest = 200;
const mostWords = 1 << 22;
const pieceWeight = 1 << 13;

/** A name at one place in the records. Each remembers which came next, as that mostly repeats. */
interface Member {
  name: string;
  number: number;
  first: Member | undefined;
  next: Member | undefined;
  children: Map<string, Member>;
  wordOf: Map<unknown, number>;
}

interface Output {
  words: Int32Array;
  size: number;
  fresh: unknown[];
  freshLength: number;
  members: number;
  kept: number;
  row: number;
  /** The lists of objects around the value at hand, and the lists within those. */
  openLists: number;
  // A cache in front of `wordOf`, which has to hash every character of a string.
  recentTexts: string[];
  recentMembers: Int32Array;
  recentWords: Int32Array;
}

/** A number, unless that would lose digits. */
export const plainValueOf = (value: bigint): number | string =>
  Number.isSafeInteger(Number(value)) ? Number(value) : String(value);

function createMember(name: string, number: number): Member {
  return {
    name,
    number,
    first: undefined,
    next: undefined,
    children: new Map(),
    wordOf: new Map(),
  };
}

function refuse(output: Output, cause: string): never {
  throw badData(`Row ${String(output.row)}: ${cause}`);
}

function grow(output: Output): void {
  if (output.size >= mostWords) refuse(output, 'The record passes the limit of 4000000 values.');
  const larger = new Int32Array(2 * output.size);
  larger.set(output.words);
  output.words = larger;
}

function push(output: Output, word: number): void {
  if (output.size === output.words.length) grow(output);
  output.words[output.size++] = word;
}

function pushFresh(output: Output, kind: number, member: Member, value: unknown): void {
  push(output, (member.number << numberShift) | kind);
  output.fresh.push(value);
  output.freshLength += typeof value === 'string' ? value.length + 3 : 8;
}

function childOf(output: Output, parent: Member, name: string): Member {
  let child = parent.children.get(name);
  if (!child) {
    parent.children.set(name, (child = createMember(name, output.members++)));
    pushFresh(output, newMember, parent, name);
  }
  return child;
}

/** Returns the word that names the value from now on, if it is kept. */
function addScalar(
  output: Output,
  value: unknown,
  member: Member,
  listBit: number,
): number | undefined {
  if (member.wordOf.size >= mostKeptValues) {
    pushFresh(output, singleValue | listBit, member, value);
    return undefined;
  }
  let word = member.wordOf.get(value);
  if (word === undefined) {
    member.wordOf.set(value, (word = (output.kept++ << numberShift) | knownValue));
    pushFresh(output, keptValue | listBit, member, value);
  } else {
    push(output, word | listBit);
  }
  return word;
}

function addUnseenText(
  output: Output,
  text: string,
  member: Member,
  listBit: number,
  slot: number,
) {
  const word = addScalar(output, text, member, listBit);
  if (word === undefined) return;
  output.recentTexts[slot] = text;
  output.recentMembers[slot] = member.number;
  output.recentWords[slot] = word;
}

function addText(output: Output, text: string, member: Member, listBit: number): void {
  const { length } = text;
  const ending = length < 2 ? 0 : text.charCodeAt(length - 1) + 11 * text.charCodeAt(length - 2);
  const slot = (ending + 131 * length + 757 * member.number) & (recentSlots - 1);
  if (output.recentMembers[slot] === member.number && output.recentTexts[slot] === text) {
    push(output, (output.recentWords[slot] ?? 0) | listBit);
  } else {
    addUnseenText(output, text, member, listBit, slot);
  }
}

function addObject(
  output: Output,
  object: Record<string, unknown>,
  parent: Member,
  listBit: number,
  depth: number,
): void {
  let previous: Member | undefined;
  for (const name in object) {
    let member = previous ? previous.next : parent.first;
    if (member?.name !== name) {
      member = childOf(output, parent, name);
      if (previous) previous.next = member;
      else parent.first = member;
    }
    const value = object[name];
    if (typeof value === 'string') addText(output, value, member, listBit);
    else addValue(output, value, member, listBit, depth + 1);
    previous = member;
  }
}

function addList(output: Output, list: unknown[], member: Member, depth: number): void {
  let hasItems = false;
  for (const item of list) {
    if (isRecord(item) || output.openLists > 0) {
      if (!hasItems) {
        push(output, (member.number << numberShift) | beginItems);
        output.openLists++;
      }
      push(output, beginItem);
      hasItems = true;
    }
    addValue(output, item, member, inListBit, depth);
  }
  if (!hasItems) return;
  push(output, endItems);
  output.openLists--;
}

/** As in JSON, what is not a value is left out, and an object may say what it stands for. */
function addValue(
  output: Output,
  value: unknown,
  member: Member,
  listBit: number,
  depth: number,
): void {
  if (depth > deepest) {
    refuse(output, `The record holds itself, or passes the limit of ${String(deepest)} levels.`);
  } else if (typeof value === 'string') {
    addText(output, value, member, listBit);
  } else if (typeof value === 'boolean' || Number.isFinite(value)) {
    addScalar(output, value, member, listBit);
  } else if (Array.isArray(value)) {
    addList(output, value, member, depth + 1);
  } else if (typeof value === 'bigint') {
    addScalar(output, plainValueOf(value), member, listBit);
  } else if (isRecord(value)) {
    if (typeof value.toJSON !== 'function') addObject(output, value, member, listBit, depth);
    else addValue(output, (value as { toJSON(): unknown }).toJSON(), member, listBit, depth + 1);
  }
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export interface NamedValues {
  name: string;
  values: ArrayLike<unknown>;
}

/** Encodes the rows of one load, which may come in several runs. */
export class ObjectEncoder {
  readonly #root = createMember('', 0);
  readonly #output: Output = {
    words: new Int32Array(2 * pieceWeight),
    size: 0,
    fresh: [],
    freshLength: 0,
    members: 1,
    kept: 0,
    row: 0,
    openLists: 0,
    recentTexts: new Array<string>(recentSlots).fill(''),
    recentMembers: new Int32Array(recentSlots),
    recentWords: new Int32Array(recentSlots),
  };

  encode(records: readonly unknown[]): Generator<Piece> {
    return this.#pieces(records.length, (row) => {
      let record = records[row];
      if (isRecord(record) && typeof record.toJSON === 'function')
        record = (record as { toJSON(): unknown }).toJSON();
      if (!isRecord(record)) refuse(this.#output, 'A record must be an object.');
      addObject(this.#output, record, this.#root, 0, 0);
    });
  }

  encodeColumns(rows: number, columns: NamedValues[]): Generator<Piece> {
    const output = this.#output;
    const fields = columns.map(({ name, values }) => ({
      member: childOf(output, this.#root, name),
      values,
    }));
    return this.#pieces(rows, (row) => {
      for (const { member, values } of fields) addValue(output, values[row], member, 0, 1);
    });
  }

  *#pieces(rows: number, addRow: (row: number) => void): Generator<Piece> {
    const output = this.#output;
    for (let row = 0; row < rows;) {
      row = this.#fill(row, rows, addRow);
      const words = output.words.subarray(0, output.size);
      yield { words, text: JSON.stringify(output.fresh), loaded: output.row };
      output.size = output.freshLength = output.fresh.length = 0;
    }
  }

  /** Adds at least one row, and gives the first that is left. */
  #fill(first: number, rows: number, addRow: (row: number) => void): number {
    const output = this.#output;
    let row = first;
    do {
      output.row++;
      addRow(row++);
      push(output, endOfRecord);
    } while (row < rows && output.size + output.freshLength / 2 < pieceWeight);
    return row;
  }
}
