// A result's numbers, each with how far it can be trusted. Only an exact one is ever written as a
// plain number, so that no other can slip into a sum or a paper.
import type { Aggregation, Bucket, NodeStatus } from 'crosstally';
import { own } from '../json-input.js';
import { dateText, grouped, rounded } from '../output/words.js';

/** The true count is from `least` to `most`, which is null when there is no bound. */
export interface Count {
  least: number;
  most: number | null;
}

export const countOf = (least: number, atMost: number | null | undefined): Count => ({
  least,
  most: atMost === undefined ? least : atMost,
});

/** For a count that has no `atMost` of its own. */
export const countIn = ({ exact }: Aggregation, least: number): Count =>
  countOf(least, exact ? undefined : null);

export const shareOf = ({ byNode, byNodeAtMost }: Bucket, nodeId: string): Count =>
  countOf(own(byNode, nodeId) ?? 0, own(byNodeAtMost, nodeId));

export const hitsOf = ({ hits, atMost }: NodeStatus): Count => countOf(hits, atMost);

interface Statistic {
  name: string;
  value: number | null;
  exact: boolean;
  isDate: boolean;
  /** Of a percentile that is not exact, if it has them. */
  bounds?: [number, number];
}

/** A number about all of a field's values, such as their mean, or one node's mean. */
export type Measure = { nodeId?: string } & (Statistic | { name: string; count: Count });

/** How numbers are written: for reading, or in full for other programs. */
export interface Notation {
  count(count: number): string;
  measure(value: number): string;
}

export const forReading: Notation = { count: grouped, measure: rounded };
export const inFull: Notation = { count: String, measure: String };

export function countText({ least, most }: Count, notation: Notation): string {
  if (most === least) return notation.count(least);
  if (most === null) return least === 0 ? 'unknown' : `at least ${notation.count(least)}`;
  return `${notation.count(least)} to ${notation.count(most)}`;
}

export function measureText(measure: Measure, notation: Notation): string {
  if ('count' in measure) return countText(measure.count, notation);
  const { value, exact, isDate, bounds } = measure;
  const text = (number: number) =>
    isDate ? dateText(Math.round(number)) : notation.measure(number);
  if (bounds) return bounds.map(text).join(' to ');
  if (value === null) return exact ? '' : 'unknown';
  return exact ? text(value) : `about ${text(value)}`;
}
