// Filters for who is in a cohort, which can be joined and negated.
import type { NormalSqon, Sqon } from 'crosstally';
import type { Cohort } from '../cohorts/cohort.js';
import { isGroup } from '../words/clauses.js';
import { clausesOf } from './selection.js';

const holdsHas = (sqon: NormalSqon): boolean =>
  sqon.op === 'has' || (isGroup(sqon) && sqon.content.some(holdsHas));

export const usesHas = (filters: Sqon | null): boolean => clausesOf(filters).some(holdsHas);

const isOnlyHas = (sqon: NormalSqon): boolean =>
  sqon.op === 'has' || (isGroup(sqon) && sqon.content.every(isOnlyHas));

/** "Some record of the entity matches this", with no `has` inside another. */
function someRecord(sqon: NormalSqon, name: string): Sqon {
  if (isOnlyHas(sqon)) return sqon;
  if (!isGroup(sqon) || !holdsHas(sqon)) return { op: 'has', content: sqon };
  if (sqon.op === 'or') {
    return { op: 'or', content: sqon.content.map((part) => someRecord(part, name)) };
  }
  const [first, ...others] = sqon.content.filter((part) => !isOnlyHas(part));
  if (sqon.op === 'not' || !first || (others.length > 0 && [first, ...others].some(holdsHas))) {
    throw new Error(
      `“${name}” mixes “has a record where” with other conditions in a way that cannot be ` +
        'compared. Put each of its conditions inside one.',
    );
  }
  const rest: NormalSqon = others.length > 0 ? { op: 'and', content: [first, ...others] } : first;
  return { op: 'and', content: [...sqon.content.filter(isOnlyHas), someRecord(rest, name)] };
}

/** Throws if the cohort would mean something else when `count` is counted. */
export function requireCountable({ name, filters, count: own }: Cohort, count: string): void {
  if (!usesHas(filters) || own === count) return;
  throw new Error(`“${name}” asks about the records of each ${own ?? 'entity'}. Count those.`);
}

/** A donor can be in two cohorts through different records, so entities are joined by `has`. */
export function membership(cohort: Cohort, count: string): Sqon {
  requireCountable(cohort, count);
  const whole: NormalSqon = { op: 'and', content: clausesOf(cohort.filters) };
  return count ? someRecord(whole, cohort.name) : whole;
}
