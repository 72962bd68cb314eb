// What the names of fields, and the look of their values, suggest. Only proposals rest on this.

/** The same for spellings that differ only in case, blanks and punctuation. */
export const foldedName = (name: string): string =>
  name
    .normalize('NFKC')
    .toLowerCase()
    .replaceAll(/[\s._\-/\\()[\]:;,'’"?]/gu, '') || name;

/** The same for values that differ only in case, or in what stands between their words. */
export const foldedValue = (value: string): string =>
  value
    .normalize('NFKC')
    .toLowerCase()
    .trim()
    .replaceAll(/(?<=[\p{L}\p{N}])[\s_-]+(?=[\p{L}\p{N}])/gu, ' ');

/** Dynamic mapping indexes each text field a second time, as a keyword under this name. */
export const twinOf = (name: string): string => `${name}.keyword`;

export const isKeywordTwin = (name: string, names: string[]): boolean =>
  names.some((other) => name === twinOf(other));

const wordsOf = (name: string) =>
  name
    .replaceAll(/(?<=\p{Ll})(?=\p{Lu})/gu, ' ')
    .toLowerCase()
    .match(/[\p{L}\p{N}]+/gu) ?? [];

/** Whether two names may mean one thing, as "donor.sex" and "sexe", or "age" and "age_days" do. */
export function areAlike(one: string, other: string): boolean {
  const isWithin = (short: string, long: string) => {
    const words = wordsOf(short.slice(short.lastIndexOf('.') + 1));
    const begins = (word: string) => (whole: string) =>
      whole.startsWith(word) && whole.length <= word.length + (word.length > 2 ? 1 : 0);
    return words.length > 0 && words.every((word) => wordsOf(long).some(begins(word)));
  };
  return foldedName(one) === foldedName(other) || isWithin(one, other) || isWithin(other, one);
}

const identifyingWord =
  /^((uu|gu|p|s)?ids?|identifi\w+|mrn|ssn|nhs|barcode|accession|pseudonym|initials|e?mail|(tele)?phone|address|postcode|zip|dob|birth(date|day)|(sur|first|last|full|user|family|given)name|u?subjid)$/;
const people = 'patient|donor|subject|participant|person|individual|case|member|user';
const identifyingName = new RegExp(
  `(^| )((${people}|sample|specimen|record) ?(id|code|key|name|no|nr|num|number|ref)?|` +
    '(first|last|full|family|given) name|(date of birth|birth date))$|^(name|nom|key)$',
);

export function isNamedAsIdentifier(name: string): boolean {
  const words = wordsOf(name.replace(/\.keyword$/, ''));
  return words.some((word) => identifyingWord.test(word)) || identifyingName.test(words.join(' '));
}

/** An address, or something with a serial number, such as "P-0042". */
export const looksLikeIdentifier = (value: string): boolean =>
  /\S@\S|\d{3}|^[\da-f]{8}-/i.test(value);

/** Text that often stands for no value. */
export const looksLikePlaceholder = (value: string): boolean =>
  /^(\[.*\]|n\/?a|nan|null|not (available|reported|applicable)|['?.\s-]*)$/i.test(value.trim());
