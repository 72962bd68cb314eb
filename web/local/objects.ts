// Hands objects to the engine's ObjectReader, whose header describes the words. Each name, and each
// value that repeats, crosses as text only once.
import { CrosstallyError } from '../client/errors.js';

const knownValue = 0;
const keptValue = 1;
const singleValue = 2;
const newMember = 3;
const endOfRecord = 4;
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

interface Encoder {
  words: Int32Array;
  size: number;
  fresh: unknown[];
  freshLength: number;
  members: number;
  kept: number;
  row: number;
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

function refuse(encoder: Encoder, cause: string): never {
  throw new CrosstallyError('invalid_data', `Row ${String(encoder.row)}: ${cause}`);
}

function grow(encoder: Encoder): void {
  if (encoder.size >= mostWords) refuse(encoder, 'The record passes the limit of 4000000 values.');
  const larger = new Int32Array(2 * encoder.size);
  larger.set(encoder.words);
  encoder.words = larger;
}

function push(encoder: Encoder, word: number): void {
  if (encoder.size === encoder.words.length) grow(encoder);
  encoder.words[encoder.size++] = word;
}

function pushFresh(encoder: Encoder, kind: number, member: Member, value: unknown): void {
  push(encoder, (member.number << numberShift) | kind);
  encoder.fresh.push(value);
  encoder.freshLength += typeof value === 'string' ? value.length + 3 : 8;
}

function childOf(encoder: Encoder, parent: Member, name: string): Member {
  let child = parent.children.get(name);
  if (!child) {
    parent.children.set(name, (child = createMember(name, encoder.members++)));
    pushFresh(encoder, newMember, parent, name);
  }
  return child;
}

/** Returns the word that names the value from now on, if it is kept. */
function addScalar(
  encoder: Encoder,
  value: unknown,
  member: Member,
  listBit: number,
): number | undefined {
  if (member.wordOf.size >= mostKeptValues) {
    pushFresh(encoder, singleValue | listBit, member, value);
    return undefined;
  }
  let word = member.wordOf.get(value);
  if (word === undefined) {
    member.wordOf.set(value, (word = (encoder.kept++ << numberShift) | knownValue));
    pushFresh(encoder, keptValue | listBit, member, value);
  } else {
    push(encoder, word | listBit);
  }
  return word;
}

function addUnseenText(
  encoder: Encoder,
  text: string,
  member: Member,
  listBit: number,
  slot: number,
) {
  const word = addScalar(encoder, text, member, listBit);
  if (word === undefined) return;
  encoder.recentTexts[slot] = text;
  encoder.recentMembers[slot] = member.number;
  encoder.recentWords[slot] = word;
}

function addText(encoder: Encoder, text: string, member: Member, listBit: number): void {
  const { length } = text;
  const ending = length < 2 ? 0 : text.charCodeAt(length - 1) + 11 * text.charCodeAt(length - 2);
  const slot = (ending + 131 * length + 757 * member.number) & (recentSlots - 1);
  if (encoder.recentMembers[slot] === member.number && encoder.recentTexts[slot] === text) {
    push(encoder, (encoder.recentWords[slot] ?? 0) | listBit);
  } else {
    addUnseenText(encoder, text, member, listBit, slot);
  }
}

function addObject(
  encoder: Encoder,
  object: Record<string, unknown>,
  parent: Member,
  listBit: number,
  depth: number,
): void {
  let previous: Member | undefined;
  for (const name in object) {
    let member = previous ? previous.next : parent.first;
    if (member?.name !== name) {
      member = childOf(encoder, parent, name);
      if (previous) previous.next = member;
      else parent.first = member;
    }
    const value = object[name];
    if (typeof value === 'string') addText(encoder, value, member, listBit);
    else addValue(encoder, value, member, listBit, depth + 1);
    previous = member;
  }
}

/** As in JSON, what is not a value is left out, and an object may say what it stands for. */
function addValue(
  encoder: Encoder,
  value: unknown,
  member: Member,
  listBit: number,
  depth: number,
): void {
  if (depth > deepest) {
    refuse(encoder, `The record holds itself, or passes the limit of ${String(deepest)} levels.`);
  } else if (typeof value === 'string') {
    addText(encoder, value, member, listBit);
  } else if (typeof value === 'boolean' || Number.isFinite(value)) {
    addScalar(encoder, value, member, listBit);
  } else if (Array.isArray(value)) {
    for (const item of value) addValue(encoder, item, member, inListBit, depth + 1);
  } else if (typeof value === 'bigint') {
    addScalar(encoder, plainValueOf(value), member, listBit);
  } else if (isRecord(value)) {
    if (typeof value.toJSON !== 'function') addObject(encoder, value, member, listBit, depth);
    else addValue(encoder, (value as { toJSON(): unknown }).toJSON(), member, listBit, depth + 1);
  }
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function fill(encoder: Encoder, rows: readonly unknown[], root: Member): void {
  while (encoder.row < rows.length && encoder.size + encoder.freshLength / 2 < pieceWeight) {
    let record = rows[encoder.row++];
    if (isRecord(record) && typeof record.toJSON === 'function')
      record = (record as { toJSON(): unknown }).toJSON();
    if (!isRecord(record)) refuse(encoder, 'A record must be an object.');
    addObject(encoder, record, root, 0, 0);
    push(encoder, endOfRecord);
  }
}

/** The words of a piece are valid until the next is asked for. */
export function* piecesOfRows(rows: readonly unknown[]) {
  const root = createMember('', 0);
  const encoder: Encoder = {
    words: new Int32Array(2 * pieceWeight),
    size: 0,
    fresh: [],
    freshLength: 0,
    members: 1,
    kept: 0,
    row: 0,
    recentTexts: new Array<string>(recentSlots).fill(''),
    recentMembers: new Int32Array(recentSlots),
    recentWords: new Int32Array(recentSlots),
  };
  while (encoder.row < rows.length) {
    fill(encoder, rows, root);
    const words = encoder.words.subarray(0, encoder.size);
    yield { words, text: JSON.stringify(encoder.fresh), loaded: encoder.row };
    encoder.size = encoder.freshLength = encoder.fresh.length = 0;
  }
}
