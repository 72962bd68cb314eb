export const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];

export async function timed(work) {
  const start = performance.now();
  const value = await work();
  return { ms: performance.now() - start, value };
}

/**
 * The median milliseconds of each contender. They take turns, so a busy machine slows all alike.
 * Each turn starts with an untimed run, so that none pays for another's garbage, and the first third
 * of the rounds only warms up.
 */
export async function race(contenders, { budgetMs = 2000, leastRounds = 9 } = {}) {
  const samples = Object.keys(contenders).map((name) => [name, []]);
  const end = performance.now() + budgetMs;
  for (let round = 0; round < leastRounds || performance.now() < end; round++) {
    for (const [name, list] of round % 2 ? samples : samples.toReversed()) {
      await contenders[name]();
      list.push((await timed(contenders[name])).ms);
    }
  }
  return Object.fromEntries(
    samples.map(([name, list]) => [name, median(list.slice(list.length / 3))]),
  );
}

/** A result that is not exact took another path through the engine, so its time would mislead. */
export function assertExact(result) {
  for (const { exact, causes } of [result, ...Object.values(result.aggregations)]) {
    if (!exact) throw new Error(`The counts are not exact: ${JSON.stringify(causes)}`);
  }
  return result;
}

export function assertSame(actual, expected, what) {
  if (JSON.stringify(actual) !== JSON.stringify(expected))
    throw new Error(`${what}: the results differ`);
}
