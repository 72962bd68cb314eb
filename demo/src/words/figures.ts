// Every count reaches the page and the export through here, with how far it can be trusted.
import type { NodeStatus } from 'crosstally';

/** `atLeast`: nodes are missing. `about`: it may be off either way. `unknown`: there is none yet. */
export type Certainty = 'exact' | 'atLeast' | 'about' | 'unknown';

const plain = new Intl.NumberFormat('en');
// Years are numbers too, and take no comma.
const measured = new Intl.NumberFormat('en', { maximumSignificantDigits: 17, useGrouping: 'min2' });
const rounded = new Intl.NumberFormat('en', { maximumSignificantDigits: 4 });

export const formatNumber = (value: number): string => plain.format(value);
/** A field's value, as opposed to a count. */
export const formatValue = (value: number): string => measured.format(value);
export const formatMean = (value: number): string =>
  Math.abs(value) >= 1000 ? formatValue(Math.round(value)) : rounded.format(value);

export const signs = { exact: '', atLeast: '≥ ', about: '≈ ' };
export const qualifiers = { exact: '', atLeast: 'at least ', about: 'about ' };

export const figureText = (count: number, certainty: Certainty): string =>
  certainty === 'unknown' ? '…' : signs[certainty] + formatNumber(count);

export const hasAnswered = ({ status }: NodeStatus): boolean => status === 'OK';

export const isWaiting = ({ status }: NodeStatus): boolean => status === 'PENDING';

export const isLeftOut = ({ reason }: NodeStatus): boolean => reason === 'excluded';

/** It was wanted, and has no full answer to give. */
export const hasFailed = (node: NodeStatus): boolean =>
  !isLeftOut(node) && !isWaiting(node) && (node.status !== 'OK' || !!node.reason);

export function certaintyOfNode(node: NodeStatus): Certainty {
  if (!hasAnswered(node)) return 'unknown';
  return hasFailed(node) ? 'atLeast' : 'exact';
}

export function certaintyOfTotal(result: { complete: boolean; nodes: NodeStatus[] }): Certainty {
  if (result.complete) return 'exact';
  return result.nodes.some(hasAnswered) ? 'atLeast' : 'unknown';
}

/** `mayOvercount`: the field's values are merged by a `valueMap`, so no lower bound is proven. */
export function certaintyOfPart(
  total: Certainty,
  exact: boolean,
  mayOvercount: boolean,
): Certainty {
  if (exact || total === 'unknown') return total;
  return total === 'exact' || mayOvercount ? 'about' : 'atLeast';
}

export function statusLabel(node: NodeStatus): string {
  if (isLeftOut(node)) return 'Left out';
  if (node.reason === 'partial') return 'Partial';
  if (node.reason === 'permissions') return 'No access';
  return { OK: 'Answered', PENDING: 'Waiting', ERROR: 'Failed', SKIPPED: 'Paused' }[node.status];
}
