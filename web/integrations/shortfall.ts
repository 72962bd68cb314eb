// Says in words why a result's numbers are not those of the whole network.
import { explainCauses } from '../client/causes.js';
import type { NodeStatus, QueryResult } from '../types/counts.js';

export type Outcome = Pick<QueryResult, 'complete' | 'exact' | 'causes' | 'nodes' | 'aggregations'>;

/** For front ends that know nothing of nodes. */
export interface NetworkStatus {
  /** Every node answered in full, and every number shown is exact. */
  complete: boolean;
  /** Sentences that say why not. */
  warnings: string[];
  nodes: NodeStatus[];
}

export const hasFailed = ({ reason }: NodeStatus): boolean =>
  reason !== undefined && reason !== 'excluded';

/** A sentence, or undefined for a result that is complete and exact. */
export function shortfallOf(outcome: Outcome): string | undefined {
  const { complete, exact, nodes, aggregations } = outcome;
  if (!complete) {
    const failures = nodes.filter(hasFailed).map(({ name, errors }) => `${name}: ${errors}`);
    return ['The counts are incomplete.', ...failures].join(' ');
  }
  if (!exact) return ['The counts may be too low.', ...explainCauses(outcome, nodes)].join(' ');
  const inexact = Object.entries(aggregations).filter(([, aggregation]) => !aggregation.exact);
  if (inexact.length === 0) return undefined;
  const names = inexact.map(([name]) => name).join(', ');
  const causes = inexact.flatMap(([, aggregation]) => aggregation.causes ?? []);
  return [`The counts of ${names} may be too low.`, ...explainCauses({ causes }, nodes)].join(' ');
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
