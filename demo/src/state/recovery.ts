// While a node is down, checks on it, and asks again when it is back.
import { computed, effect, signal } from '@preact/signals';
import type { Federation, NodeStatus } from 'crosstally';
import { hasFailed } from '../words/figures.js';

/** Takes the nodes of the last finished request of `asker`, or none once it wants no answer. */
export type ReportNodes = (asker: object, nodes?: NodeStatus[]) => void;

export function createRecovery(federation: Federation): ReportNodes {
  const failures = signal<{ asker: object; nodeId: string }[]>([]);
  // As text, so that failing again after a retry does not bring another at once.
  const failedText = computed(() =>
    JSON.stringify([...new Set(failures.value.map(({ nodeId }) => nodeId))].sort()),
  );
  // A watch tells only of changes, so a node that fails between two checks needs a new one.
  effect(() => {
    const failed = JSON.parse(failedText.value) as string[];
    if (failed.length === 0) return;
    return federation.watchHealth((changed) => {
      for (const { nodeId, status } of changed) {
        if (status === 'OK' && failed.includes(nodeId)) federation.retry(nodeId);
      }
    });
  });
  return (asker, nodes = []) => {
    failures.value = [
      ...failures.peek().filter((failure) => failure.asker !== asker),
      ...nodes.filter(hasFailed).map(({ nodeId }) => ({ asker, nodeId })),
    ];
  };
}
