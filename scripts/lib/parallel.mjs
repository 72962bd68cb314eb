import { availableParallelism } from 'node:os';

/** Works through the items, as many at a time as there are cores. */
export async function inParallel(items, work) {
  const queue = items.values();
  const worker = async () => {
    for (const item of queue) await work(item);
  };
  await Promise.all(Array.from({ length: availableParallelism() }, worker));
}
