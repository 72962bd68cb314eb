// What numbers were counted under, for a table or picture that is read apart from the page.
import { explainCauses, type NodeStatus, type QueryResult } from 'crosstally';
import type { Cohort } from '../cohorts/cohort.js';
import type { Portal } from '../state/portal.js';
import { filterWords } from './clauses.js';
import { formatNumber, hasAnswered } from './figures.js';

const moment = new Intl.DateTimeFormat('en-GB', { dateStyle: 'medium', timeStyle: 'long' });

function whereAndWhen(nodes: NodeStatus[]): string {
  const names = [...new Set(nodes.filter(hasAnswered).map(({ name }) => name))];
  const times = nodes.flatMap(({ asOf }) => asOf ?? []);
  if (times.length === 0) return '';
  return ` on ${names.join(', ')}; ${moment.format(Math.min(...times))}`;
}

export const filterLine = ({ filters, catalogue }: Portal): string =>
  `Filter: ${filterWords(filters.value, catalogue)}.`;

export const cohortLines = ({ catalogue }: Portal, cohorts: Cohort[]): string[] =>
  cohorts.map(
    ({ name, filters }) => `“${name}” has the filter ${filterWords(filters, catalogue)}.`,
  );

/** `shown` names the aggregations that the numbers are from. A call also holds the page's facets. */
export function provenance(
  { recordsWord, account }: Portal,
  results: QueryResult[],
  shown: string[] = [],
): string[] {
  const nodes = results.flatMap((result) => result.nodes);
  const causes = results
    .flatMap((result) => [result, ...shown.flatMap((name) => result.aggregations[name] ?? [])])
    .flatMap((each) => each.causes ?? []);
  const undecided = Math.max(0, ...results.map((result) => result.undecided));
  const doubt = `${results.length > 1 ? 'as many as ' : ''}${formatNumber(undecided)} ${recordsWord(undecided)}`;
  return [
    `Counts of ${recordsWord()}${whereAndWhen(nodes)}.`,
    ...explainCauses({ causes }, nodes),
    ...(undecided > 0
      ? [
          `For ${doubt}, the node does not record a field of the filter, so there is no telling whether they match.`,
        ]
      : []),
    ...(account && !account.user.value ? ['Signing in may count more.'] : []),
  ];
}
