// While a node is down, checks on it, and asks again when it is back.
import { computed, effect, signal } from '@preact/signals';
import type { Federation, NodeStatus } from 'crosstally';
import { hasFailed, mayRecover } from '../words/figures.js';

const checkEveryMs = 20_000;

/** Reports the nodes of the last request that `asker` finished. Without nodes, withdraws them. */
export type ReportNodes = (asker: object, nodes?: NodeStatus[]) => void;

export function createRecovery(federation: Federation): ReportNodes {
  const failures = signal<{ asker: object; nodeId: string }[]>([]);
  // As text, so that a node which fails again after a retry does not restart the checks.
  const failedText = computed(() =>
    JSON.stringify([...new Set(failures.value.map(({ nodeId }) => nodeId))].sort()),
  );
  effect(() => {
    const failed = JSON.parse(failedText.value) as string[];
    if (failed.length === 0) return;
    const controller = new AbortController();
    // A node can give its total and still fail on facets, so it is retried at every check it passes.
    const check = async () => {
      const nodes = await federation.health({ signal: controller.signal }).catch(() => []);
      for (const node of nodes) {
        if (!hasFailed(node) && failed.includes(node.nodeId)) federation.retry(node.nodeId);
      }
    };
    void check();
    const timer = setInterval(() => void check(), checkEveryMs);
    return () => {
      clearInterval(timer);
      controller.abort();
    };
  });
  return (asker, nodes = []) => {
    failures.value = [
      ...failures.peek().filter((failure) => failure.asker !== asker),
      ...nodes.filter(mayRecover).map(({ nodeId }) => ({ asker, nodeId })),
    ];
  };
}
