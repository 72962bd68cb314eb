// The order in which readers expect values, where there is one.
import type { Bucket, FieldInfo } from 'crosstally';
import { isSentinel } from './text.js';

/** A field with an order of its own is shown whole up to this many values. */
export const mostOrdered = 40;

const sequences = [
  'january february march april may june july august september october november december',
  'monday tuesday wednesday thursday friday saturday sunday',
  'spring summer autumn|fall winter',
].map((words) => words.split(' '));

const romans = ['0', 'i', 'ii', 'iii', 'iv', 'v'];

type Rank = (key: string) => number | undefined;

const rankIn =
  (sequence: string[]): Rank =>
  (key) => {
    const at = sequence.findIndex((names) =>
      names.split('|').some((name) => key.length >= 3 && name.startsWith(key)),
    );
    return at < 0 ? undefined : at;
  };

/** Years and bands, such as "1999", "<18", "18-64 years" and "65+". */
const rankByNumber: Rank = (key) => {
  const [, below, number] =
    /^(?:(<=?|≤|under|less than)|>=?|≥|over)?\s*(-?\d+(?:,\d{3})*(?:\.\d+)?)(?![\p{L}\d]*\p{L}\d)/u.exec(
      key,
    ) ?? [];
  if (number === undefined) return undefined;
  return below ? -Number.MAX_VALUE : Number(number.replaceAll(',', ''));
};

const rankByStage: Rank = (key) => {
  const [, numeral] =
    /^(?:(?:stage|grade|phase) )?(0|iv|v|i{1,3}|\d)(?:[a-c]\d?)?$/.exec(key) ?? [];
  if (numeral === undefined) return undefined;
  return romans.includes(numeral) ? romans.indexOf(numeral) : Number(numeral);
};

const ranks = [...sequences.map(rankIn), rankByNumber, rankByStage];
const collator = new Intl.Collator('en', { numeric: true });

/** A few values, such as "Unknown", may stand outside the order. They come last. */
function rankFor({ values, bands }: FieldInfo, keys: string[]): Rank | undefined {
  const listed = values ?? bands?.map(({ key }) => key);
  if (listed) return (key) => (listed.includes(key) ? listed.indexOf(key) : undefined);
  return ranks
    .map(
      (rank): Rank =>
        (key) =>
          rank(key.trim().toLowerCase()),
    )
    .find((rank) => {
      const ranked = keys.filter((key) => rank(key) !== undefined).length;
      return ranked >= 2 && ranked >= keys.length * 0.65;
    });
}

/** Of buckets that come commonest first, the `most` to show, in order and before the sentinels. */
export function arrange<Item extends Pick<Bucket, 'key'>>(
  field: FieldInfo,
  buckets: Item[],
  most: number,
) {
  const values = buckets.filter(({ key }) => !isSentinel(key));
  const rank = rankFor(
    field,
    values.map(({ key }) => key),
  );
  const shown = values.slice(0, rank && values.length <= mostOrdered ? mostOrdered : most);
  if (rank) {
    const place = ({ key }: Item) => rank(key) ?? Number.MAX_VALUE;
    shown.sort((a, b) => place(a) - place(b) || collator.compare(a.key, b.key));
  }
  return {
    buckets: [...shown, ...buckets.filter(({ key }) => isSentinel(key))],
    isCut: shown.length < values.length,
  };
}
