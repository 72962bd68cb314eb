// A named filter, and the versioned form in which browsers, files and links keep it.
import type { Sqon } from 'crosstally';
import * as v from 'valibot';
import { isFilter } from '../words/clauses.js';

const format = 'crosstally-cohorts';
const version = 1;
export const longestName = 80;

export const cohortSchema = v.object({
  name: v.pipe(v.string(), v.trim(), v.nonEmpty(), v.maxLength(longestName)),
  filters: v.custom<Sqon | null>(isFilter),
  /** The entity that it was built on. Absent for records. */
  count: v.optional(v.string()),
});

export type Cohort = v.InferOutput<typeof cohortSchema>;

export const isSameCohort = (a: Cohort, b: Cohort): boolean =>
  JSON.stringify([a.name, a.count, a.filters]) === JSON.stringify([b.name, b.count, b.filters]);

export const cohortsToText = (cohorts: Cohort[]): string =>
  `${JSON.stringify({ format, version, cohorts }, null, 2)}\n`;

const envelope = v.pipe(
  v.string(),
  v.parseJson(),
  v.object({ format: v.literal(format), version: v.number(), cohorts: v.unknown() }),
);

/** Throws a message that starts with `source`, such as a file's name. */
export function cohortsFromText(text: string, source: string): Cohort[] {
  const file = v.safeParse(envelope, text);
  if (!file.success) throw new Error(`${source} is not a list of cohorts from a portal.`);
  if (file.output.version !== version) {
    throw new Error(`${source} is from a later version of the portal.`);
  }
  const cohorts = v.safeParse(v.array(cohortSchema), file.output.cohorts);
  if (cohorts.success) return cohorts.output;
  throw new Error(`${source} is damaged at cohorts.${v.getDotPath(cohorts.issues[0]) ?? ''}.`);
}
