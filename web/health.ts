import type { NodeStatus } from './counts.js';

/** Gets the nodes whose status or reason has changed, and all nodes. At first, all have changed. */
export type HealthListener = (changed: NodeStatus[], nodes: NodeStatus[]) => void;

/** Checks again and again until the signal aborts. */
export function watchHealth(
  check: () => Promise<NodeStatus[]>,
  listener: HealthListener,
  intervalMs: number,
  signal: AbortSignal,
): void {
  let last: NodeStatus[] = [];
  let timer: ReturnType<typeof setTimeout> | undefined;
  const round = async () => {
    // A check that the caller's own options reject would fail their queries too, and show there.
    const nodes = await check().catch(() => last);
    if (signal.aborted) return;
    timer = setTimeout(() => void round(), intervalMs);
    const changed = nodes.filter(
      ({ status, reason }, i) => status !== last[i]?.status || reason !== last[i].reason,
    );
    last = nodes;
    if (changed.length > 0) listener(changed, nodes);
  };
  signal.addEventListener('abort', () => {
    clearTimeout(timer);
  });
  void round();
}
