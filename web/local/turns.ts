// Long work is done in turns, between which the page can paint and react.

/** Well under 100 ms, as a turn ends only with its last step, and a query may join several. */
export const turnMs = 25;

/** Lets other tasks run. A timer would wait for a second in a hidden tab. */
export function endTurn(): Promise<void> {
  return new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => {
      port1.close();
      resolve();
    };
    port2.postMessage(undefined);
  });
}

/** Returns a function that ends the turn, if it has taken `ms` or longer. */
export function createPacer(): (ms?: number) => Promise<void> {
  let turnStart = performance.now();
  return async (ms = turnMs) => {
    if (performance.now() - turnStart < ms) return;
    await endTurn();
    turnStart = performance.now();
  };
}
