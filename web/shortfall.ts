// Says in words why a result's numbers are not those of the whole network.
import type { QueryResult } from './counts.js';

export type Outcome = Pick<QueryResult, 'complete' | 'nodes' | 'aggregations'>;

/** A sentence, or undefined for a result that is complete and exact. */
export function shortfallOf({ complete, nodes, aggregations }: Outcome): string | undefined {
  if (!complete) {
    const causes = nodes
      .filter(({ status, reason }) => (reason ? reason !== 'excluded' : status !== 'OK'))
      .map(({ name, errors }) => `${name}: ${errors}`);
    return ['The counts are incomplete.', ...causes].join(' ');
  }
  const inexact = Object.keys(aggregations).filter((name) => !aggregations[name]?.exact);
  return inexact.length > 0 ? `The counts of ${inexact.join(', ')} may be too low.` : undefined;
}
