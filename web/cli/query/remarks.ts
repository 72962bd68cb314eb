// Why a result's numbers fall short, in sentences.
import type { CauseCode, Certainty, NodeStatus, QueryResult } from 'crosstally';
import { adviceFor } from '../credentials.js';
import { counted, listed } from '../output/words.js';
import type { Breakdown } from './breakdown.js';

export function nodeRemark(node: NodeStatus): string {
  const lacks = node.missingFields.length > 0 ? `Lacks ${listed(node.missingFields)}.` : '';
  return [adviceFor(node), lacks].filter(Boolean).join(' ');
}

// The other causes are a node's failure, which its own remark explains.
const causeWords: Partial<Record<CauseCode, string>> = {
  inconsistent: 'gave answers that contradict each other',
  cut_list: 'did not give its whole list of values',
  unindexed: 'holds values that it did not index',
  overlap: 'may hold several values in one record that map to the same',
  codes_in_lists: 'has records that hold a code for no value beside real numbers',
  unlisted_numbers: 'holds numbers that it cannot list',
  withheld: 'keeps its identifiers',
  masked: 'hides or rounds small counts',
  uncertain_entities: 'could give only bounds',
  too_many_values: 'has too many values to count by entity',
  repeated_values: 'holds several numbers in a record, and cannot rank them',
  partial: 'answered only in part',
};

export function causesText(causes: Certainty['causes'] = [], nodes: NodeStatus[]): string {
  const nameOf = (id: string) => nodes.find(({ nodeId }) => nodeId === id)?.name ?? id;
  const parts = causes.map(({ code, nodeId }) => {
    const words = causeWords[code] ?? `gave no count (${code.replaceAll('_', ' ')})`;
    return `${nameOf(nodeId)} ${words}`;
  });
  return parts.length > 0 ? `Not exact: ${[...new Set(parts)].join('; ')}.` : 'Not exact.';
}

const withInner = (breakdown: Breakdown): Breakdown[] => [
  breakdown,
  ...breakdown.groupings.flat().flatMap(({ inner }) => inner.flatMap(withInner)),
];

export function breakdownRemark(breakdown: Breakdown, { nodes }: QueryResult): string {
  const inexact = withInner(breakdown).filter(({ aggregation }) => !aggregation.exact);
  const causes = inexact.flatMap(({ aggregation }) => aggregation.causes ?? []);
  return inexact.length > 0 ? causesText(causes, nodes) : '';
}

/** A facet's groups would otherwise seem to add up to more than the total. */
export const ownClauseRemark = ({ field, aggregation }: Breakdown, result: QueryResult): string =>
  aggregation.total > (result.atMost ?? result.total) && result.atMost !== null
    ? `These counts leave out the filter on ${field}. "aggregations_filter_themselves": true heeds it.`
    : '';

export function totalRemarks({ exact, causes, undecided, nodes }: QueryResult): string[] {
  return [
    ...(exact ? [] : [causesText(causes, nodes)]),
    ...(undecided > 0
      ? [
          `Undecided: ${counted(undecided, 'record')}, whose match hangs on a field that their ` +
            'node lacks. A clause on that field matches none of them, and its negation all.',
        ]
      : []),
  ];
}
