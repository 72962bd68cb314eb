import { MISSING, NOT_AVAILABLE } from 'crosstally';

export const messageOf = (cause: unknown): string =>
  cause instanceof Error ? cause.message : String(cause);

/** What `make` gives, or what it throws. */
export function attempt<Value>(make: () => Value): { value?: Value; error?: unknown } {
  try {
    return { value: make() };
  } catch (error) {
    return { error };
  }
}

/** A link or a setting may write `donor.sex` as `donor__sex`. */
export const dotted = (name: string): string => name.replaceAll('__', '.');

export function labelFromName(name: string): string {
  const words = name
    .replace(/(\p{Ll})(\p{Lu})(?=\p{Ll})/gu, (_, end: string, start: string) =>
      [end, start.toLowerCase()].join(' '),
    )
    .replace(/[._]+/g, ' ')
    .trim();
  return words.charAt(0).toUpperCase() + words.slice(1) || name;
}

/** The engine names the place of a mistake in its request, which means nothing to a visitor. */
export const visitorMessageOf = (cause: unknown): string =>
  messageOf(cause)
    .replace(/^request\.filters (?=holds more)/, 'The filter ')
    .replace(/^request\.\S+ (?:is|names) (?=")/, 'The link names ')
    .replace(/^request\.\S+ /, 'Part of the link ');

export const isSentinel = (key: string): boolean => key === MISSING || key === NOT_AVAILABLE;

export function valueLabel(key: string): string {
  if (key === MISSING) return 'No value';
  if (key === NOT_AVAILABLE) return 'On nodes without this field';
  return key.trim() === '' ? `“${key}” (blank)` : key;
}

export const listMayBeShort = 'Commoner values may be missing from this list.';

export const noneFromSome = 'No values from the nodes that answered.';

const conjunction = new Intl.ListFormat('en-GB');

/** The first few by name, and the rest by number. */
export function nameSome(names: readonly string[]): string {
  const most = 3;
  if (names.length <= most + 1) return conjunction.format(names);
  return conjunction.format([...names.slice(0, most), `${names.length - most} more`]);
}

export const namesOf = (nodes: readonly { name: string }[]): string =>
  nameSome(nodes.map(({ name }) => name));

/** A heading as it stands within a sentence. An acronym keeps its capitals. */
export const inSentence = (label: string): string =>
  label.replace(/^\p{Lu}(?=\p{Ll})/u, (first) => first.toLowerCase());

export const countOf = (count: number, noun: string): string =>
  `${count} ${noun}${count === 1 ? '' : 's'}`;

export const holds = (text: string, part: string): boolean =>
  text.toLowerCase().includes(part.trim().toLowerCase());

export const shorten = (text: string, longest: number): string =>
  text.length > longest ? `${text.slice(0, longest - 1)}…` : text;
