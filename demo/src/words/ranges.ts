// Numbers, dates and ranges of them, as people read and type them. Dates are in UTC.
import type { Aggregation, HistogramBucket } from 'crosstally';
import { formatValue } from './figures.js';

export const dayMs = 86_400_000;

export const isoDay = (ms: number): string => new Date(ms).toISOString().replace(/T.*/, '');

/** The day alone at midnight, and otherwise the time too. */
export const isoInstant = (ms: number): string =>
  ms % dayMs === 0 ? isoDay(ms) : new Date(ms).toISOString();

const isYear = (text: string) => /^\d{4}$/.test(text);

/** A bound's value. A year, month or day alone gives its first instant. */
export function toNumber(bound: number | string, isDate: boolean): number {
  if (typeof bound === 'number' || !isDate) return Number(bound);
  if (/^-?\d+$/.test(bound) && !isYear(bound)) return Number(bound);
  const iso = bound.replace(' ', 'T');
  return Date.parse(/T[\d:.]+$/.test(iso) ? `${iso}Z` : iso);
}

/** The same, but a year, month or day alone gives its last instant, as `lte` and `gt` read it. */
export function toLastNumber(bound: number | string, isDate: boolean): number {
  const first = toNumber(bound, isDate);
  if (!isDate || typeof bound === 'number' || !/^\d{4}(-\d\d){0,2}$/.test(bound)) return first;
  const next = new Date(first);
  if (isYear(bound)) next.setUTCFullYear(next.getUTCFullYear() + 1);
  else if (/^\d{4}-\d\d$/.test(bound)) next.setUTCMonth(next.getUTCMonth() + 1);
  else next.setUTCDate(next.getUTCDate() + 1);
  return next.getTime() - 1;
}

export const isInstant = (ms: number): boolean => !Number.isNaN(new Date(ms).getTime());

export function boundLabel(bound: number | string, isDate: boolean): string {
  if (typeof bound === 'string') return bound;
  return isDate && isInstant(bound) ? isoInstant(bound) : formatValue(bound);
}

/** The last day of a date range that ends before a midnight. */
export function lastDayBefore(end: number | string): string | undefined {
  const ms = toNumber(end, true);
  return ms % dayMs === 0 && isInstant(ms - dayMs) ? isoDay(ms - dayMs) : undefined;
}

type Interval = NonNullable<Aggregation['histogram']>['interval'];

/** Where a bucket starts, as short as its interval allows. */
export function tickLabel({ from }: HistogramBucket, interval: Interval): string {
  if (typeof interval === 'number') return formatValue(from);
  const day = isoDay(from);
  return day.slice(0, day.length - { year: 6, month: 3, day: 0 }[interval]);
}

export const bucketLabel = (bucket: HistogramBucket, interval: Interval): string =>
  typeof interval === 'number'
    ? `${formatValue(bucket.from)} to under ${formatValue(bucket.to)}`
    : tickLabel(bucket, interval);
