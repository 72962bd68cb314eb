// The parts into which two or three cohorts divide each other.
import type { Sqon } from 'crosstally';
import type { Cohort } from '../cohorts/cohort.js';
import { membership } from '../filters/membership.js';
import type { Count } from '../words/figures.js';
import { nameSome } from '../words/text.js';

export interface Region {
  /** The positions of the cohorts that it lies in. */
  inside: number[];
  label: string;
  filters: Sqon;
}

const insides = [[0], [1], [2], [0, 1], [0, 2], [1, 2], [0, 1, 2]];

export function regionsOf(cohorts: Cohort[], count: string): Region[] {
  const members = cohorts.map((cohort) => membership(cohort, count));
  return insides
    .filter((inside) => inside.every((i) => i < cohorts.length))
    .map((inside) => {
      const names = nameSome(inside.map((i) => cohorts[i]?.name ?? ''));
      const content = members.map((member, i): Sqon =>
        inside.includes(i) ? member : { op: 'not', content: [member] },
      );
      const label = inside.length < cohorts.length ? `${names} only` : names;
      return { inside, label, filters: { op: 'and', content } };
    });
}

/** Each part is a call of its own. If a node changed between them, they may miss a cohort's size. */
export function partsFit(size: Count | undefined, parts: (Count | undefined)[]): boolean {
  const most = (count?: Count) =>
    (count?.atMost === undefined ? count?.least : count.atMost) ?? Infinity;
  const sum = (read: typeof most) => parts.reduce((total, part) => total + read(part), 0);
  const least = (count?: Count) => count?.least ?? 0;
  return sum(least) <= most(size) && sum(most) >= least(size);
}
