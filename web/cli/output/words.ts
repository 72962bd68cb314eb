// Numbers and lists in sentences.

export const grouped = (number: number): string => number.toLocaleString('en-US');

export const counted = (count: number, one: string, many = `${one}s`): string =>
  `${grouped(count)} ${count === 1 ? one : many}`;

export const quoted = (value: unknown): string => JSON.stringify(value);

/** "a, b and c", or "a, b and 7 more". */
export function listed(items: string[], most = 8): string {
  const shown =
    items.length > most ? [...items.slice(0, most), `${grouped(items.length - most)} more`] : items;
  return new Intl.ListFormat('en-GB').format(shown);
}

/** A measurement for reading: two decimals, or four digits of a small one. */
export const rounded = (value: number): string =>
  value.toLocaleString(
    'en-US',
    Math.abs(value) < 1 ? { maximumSignificantDigits: 4 } : { maximumFractionDigits: 2 },
  );

/** An instant in UTC, without its time of day if that is midnight. */
export const dateText = (milliseconds: number): string =>
  new Date(milliseconds).toJSON().replace('T00:00:00.000Z', '');
