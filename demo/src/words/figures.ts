// Every count reaches the page and the export through here, with the bounds that the engine gave it.
import type { Aggregation, Bucket, NodeStatus, Reason, UpperBound } from 'crosstally';

/** The true count is `least` if there is no `atMost`. Undefined stands for one that is not known. */
export interface Count extends UpperBound {
  least: number;
}

const plain = new Intl.NumberFormat('en');
// Years are numbers too, and take no comma.
const measured = new Intl.NumberFormat('en', { maximumSignificantDigits: 17, useGrouping: 'min2' });
const rounded = new Intl.NumberFormat('en', { maximumSignificantDigits: 4 });

export const formatNumber = (value: number): string => plain.format(value);
/** A field's value, as opposed to a count. */
export const formatValue = (value: number): string => measured.format(value);
export const formatMean = (value: number): string =>
  Math.abs(value) >= 1000 ? formatValue(Math.round(value)) : rounded.format(value);

/** "120", "120 to 128" or "at least 120". */
export function countText({ least, atMost }: Count, format = formatNumber): string {
  if (atMost === undefined) return format(least);
  return atMost === null ? `at least ${format(least)}` : `${format(least)} to ${format(atMost)}`;
}

export const bucketCount = ({ doc_count, atMost }: Bucket): Count => ({ least: doc_count, atMost });

const ownValue = <Value>(byId: Record<string, Value> | undefined, id: string) =>
  byId && Object.hasOwn(byId, id) ? byId[id] : undefined;

export const shareCount = ({ byNode, byNodeAtMost }: Bucket, nodeId: string): Count => ({
  least: ownValue(byNode, nodeId) ?? 0,
  atMost: ownValue(byNodeAtMost, nodeId),
});

/** A bucket for a number that has no upper bound of its own, such as `missing`. */
export const bucketIn = ({ exact }: Aggregation, key: string, doc_count: number): Bucket =>
  exact ? { key, doc_count } : { key, doc_count, atMost: null };

export const nodeCount = (node: NodeStatus): Count | undefined =>
  hasAnswered(node) ? { least: node.hits, atMost: node.atMost } : undefined;

/** The matches on these nodes together. */
export function countOnNodes(nodes: NodeStatus[]): Count {
  const least = nodes.reduce((sum, { hits }) => sum + hits, 0);
  if (nodes.every(({ atMost }) => atMost === undefined)) return { least };
  if (nodes.some(({ atMost }) => atMost === null)) return { least, atMost: null };
  return { least, atMost: nodes.reduce((sum, { hits, atMost }) => sum + (atMost ?? hits), 0) };
}

export const hasAnswered = ({ status }: NodeStatus): boolean => status === 'OK';

export const isWaiting = ({ status }: NodeStatus): boolean => status === 'PENDING';

export const isLeftOut = ({ reason }: NodeStatus): boolean => reason === 'excluded';

/** The node was asked, and gave no answer or only part of one. */
export const hasFailed = (node: NodeStatus): boolean =>
  !isLeftOut(node) && !isWaiting(node) && (node.status !== 'OK' || !!node.reason);

// These come from the request or the settings, so the same request would fail again.
const lastingReasons: (Reason | undefined)[] = ['unsupported', 'invalid_config', 'permissions'];

export const mayRecover = (node: NodeStatus): boolean =>
  hasFailed(node) && !lastingReasons.includes(node.reason);

export function statusLabel(node: NodeStatus): string {
  if (isLeftOut(node)) return 'Left out';
  if (node.reason === 'partial') return 'Partial';
  if (node.reason === 'permissions') return 'No access';
  return { OK: 'Answered', PENDING: 'Waiting', ERROR: 'Failed', SKIPPED: 'Paused' }[node.status];
}
