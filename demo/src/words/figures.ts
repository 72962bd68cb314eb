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

/** "120", "120 to 128", "at least 120", or "fewer than 5" for a count that may be 0. */
export function countText({ least, atMost }: Count, format = formatNumber): string {
  if (atMost === undefined) return format(least);
  if (least === 0 && atMost !== null) return `fewer than ${format(atMost + 1)}`;
  return atMost === null ? `at least ${format(least)}` : `${format(least)} to ${format(atMost)}`;
}

const tenths = (value: number) => (value / 10).toFixed(1);

/** "12.5%". If either count is not exact, the range rounded outwards, or nothing without one. */
export function percentText(part: Count | undefined, whole: Count | undefined): string | undefined {
  if (!part || !whole || whole.least === 0 || part.atMost === null || whole.atMost === null) {
    return undefined;
  }
  const lowest = (1000 * part.least) / (whole.atMost ?? whole.least);
  const highest = Math.min(1000, (1000 * (part.atMost ?? part.least)) / whole.least);
  if (part.atMost !== undefined || whole.atMost !== undefined) {
    return `${tenths(Math.floor(lowest))} to ${tenths(Math.ceil(highest))}%`;
  }
  // Rounding must not turn some into none, or most into all.
  if (lowest > 0 && lowest < 0.5) return '<0.1%';
  return lowest >= 999.5 && lowest < 1000 ? '>99.9%' : `${tenths(Math.round(lowest))}%`;
}

export const totalCount = ({ total, atMost }: UpperBound & { total: number }): Count => ({
  least: total,
  atMost,
});

/** A part can be no more than its whole, which may have the closer bound. */
export function boundedBy(part: Count | undefined, whole: Count | undefined): Count | undefined {
  if (part?.atMost === undefined || !whole || whole.atMost === null) return part;
  const atMost = Math.min(part.atMost ?? Infinity, whole.atMost ?? whole.least);
  return atMost > part.least ? { ...part, atMost } : part;
}

export const bucketCount = ({ doc_count, atMost }: Bucket): Count => ({ least: doc_count, atMost });

export const ownValue = <Value>(byId: Record<string, Value> | undefined, id: string) =>
  byId && Object.hasOwn(byId, id) ? byId[id] : undefined;

export const shareCount = ({ byNode, byNodeAtMost }: Bucket, nodeId: string): Count => ({
  least: ownValue(byNode, nodeId) ?? 0,
  atMost: ownValue(byNodeAtMost, nodeId),
});

/** A bucket for a number that has no upper bound of its own, such as `missing`. */
export const bucketIn = ({ exact }: Aggregation, key: string, doc_count: number): Bucket =>
  exact ? { key, doc_count } : { key, doc_count, atMost: null };

/** The bucket of a value that an aggregation could have listed, and did not. */
export const absentBucket = (aggregation: Aggregation, key: string): Bucket =>
  aggregation.hiddenAtMost === undefined
    ? bucketIn(aggregation, key, 0)
    : { key, doc_count: 0, atMost: aggregation.hiddenAtMost };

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

const plainCauses: Partial<Record<Reason, string>> = {
  timeout: 'It took too long to answer.',
  unreachable: 'It cannot be reached.',
  credentials: 'Your sign-in could not be passed to it.',
  unauthorized: 'It needs a valid sign-in.',
  forbidden: 'It does not allow you this search.',
  permissions: 'Your account has no access to it.',
  unsupported: 'It cannot answer this kind of question.',
  too_large: 'Its answer was too large.',
  partial: 'It gave only part of its answer.',
  backed_off: 'It kept failing, and is being given a rest.',
  invalid_config: 'This portal’s settings do not fit it.',
};

/** Why a node failed, for a visitor. Its `errors` are for operators. */
export const failureWords = ({ reason }: NodeStatus): string =>
  (reason && plainCauses[reason]) ?? 'It is not answering properly.';

export function statusLabel(node: NodeStatus): string {
  if (isLeftOut(node)) return 'Left out';
  if (node.reason === 'partial') return 'Partial';
  if (node.reason === 'permissions') return 'No access';
  return { OK: 'Answered', PENDING: 'Waiting', ERROR: 'Failed', SKIPPED: 'Paused' }[node.status];
}
