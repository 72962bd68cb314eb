// Says in words why a result's numbers are not those of the whole network.
import type { NodeStatus, QueryResult } from '../types/counts.js';

export type Outcome = Pick<QueryResult, 'complete' | 'nodes' | 'aggregations'>;

/** For front ends that know nothing of nodes. */
export interface NetworkStatus {
  /** The numbers shown are those of the whole network. */
  complete: boolean;
  /** Sentences that say why not. */
  warnings: string[];
  nodes: NodeStatus[];
}

export const hasFailed = ({ reason }: NodeStatus): boolean =>
  reason !== undefined && reason !== 'excluded';

/** A sentence, or undefined for a result that is complete and exact. */
export function shortfallOf({ complete, nodes, aggregations }: Outcome): string | undefined {
  if (!complete) {
    const causes = nodes.filter(hasFailed).map(({ name, errors }) => `${name}: ${errors}`);
    return ['The counts are incomplete.', ...causes].join(' ');
  }
  const inexact = Object.keys(aggregations).filter((name) => !aggregations[name]?.exact);
  return inexact.length > 0 ? `The counts of ${inexact.join(', ')} may be too low.` : undefined;
}

/** Each node's status over several results: a failure, if it had one. */
export const worstStatuses = (outcomes: Pick<Outcome, 'nodes'>[]): NodeStatus[] =>
  (outcomes.find(({ nodes }) => nodes.length > 0)?.nodes ?? []).map(
    (first, i) => outcomes.flatMap(({ nodes }) => nodes[i] ?? []).find(hasFailed) ?? first,
  );

export function statusOf(outcomes: Outcome[], errors: string[] = []): NetworkStatus {
  const warnings = [
    ...new Set([...errors, ...outcomes.flatMap((each) => shortfallOf(each) ?? [])]),
  ];
  return { complete: warnings.length === 0, warnings, nodes: worstStatuses(outcomes) };
}
