// Arranger has no text search, but its `filter` clauses meet the single words of a text field, and
// the `arranger` node kind searches with those. Here a clause compares whole values, so they must
// become a search's text again.
import { CrosstallyError } from '../../client/errors.js';
import { allOf, clausesOf } from '../../filters/normalize.js';
import type { Sqon } from '../../types/sqon.js';
import type { Field } from './catalogue.js';

/** One part of a text, and the field in which it is looked for. */
interface Term {
  field: string;
  text: string;
}

const wordOrPrefix = /^[^\s*?\\"]+\*?$/u;

/** Whatever is malformed has no members, and is left for the engine to refuse. */
const membersOf = (group: Sqon | null, op: 'and' | 'or'): (Sqon | null)[] =>
  group?.op === op && Array.isArray(group.content) ? group.content : [];

function wordIn(field: string, clause: Sqon | null): string | undefined {
  if (clause?.op !== 'filter') return undefined;
  const { fieldNames, value } = { ...clause.content };
  const isWord = String(fieldNames) === field && wordOrPrefix.test(value);
  return isWord ? value : undefined;
}

/** A part such as `e-mail` comes as an `and` of its words. */
function termIn(field: string, choice: Sqon | null): Term[] {
  const words = membersOf(choice, 'and').map((clause) => wordIn(field, clause));
  return words.length > 0 && !words.includes(undefined) ? [{ field, text: words.join('-') }] : [];
}

/** Each part of a text comes as an `or`, with one choice for each field. */
function textOf(clause: Sqon, textFields: string[]): string | undefined {
  const choices = membersOf(clause, 'or');
  const terms = choices.flatMap((choice) => textFields.flatMap((name) => termIn(name, choice)));
  const text = terms[0]?.text;
  if (text === undefined) return undefined;
  const searched = new Set(terms.filter((term) => term.text === text).map(({ field }) => field));
  if (searched.size === choices.length && searched.size === textFields.length) return text;
  throw new CrosstallyError(
    'invalid_request',
    "This server looks for words in all its text fields at once: remove the node's textFields.",
  );
}

/** Takes the clauses that stand for a search's text out of a filter. */
export function separateText(
  filters: Sqon | null,
  fields: Field[],
): { filters: Sqon | null; text?: string } {
  const textFields = fields.filter(({ type }) => type === 'text').map(({ name }) => name);
  const clauses = clausesOf(filters);
  const parts = clauses.map((clause) => textOf(clause, textFields));
  const text = parts.filter((part) => part !== undefined).join(' ');
  if (text === '') return { filters };
  return { filters: allOf(clauses.filter((_, i) => parts[i] === undefined)), text };
}
