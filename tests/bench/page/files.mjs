// The part of the benchmark of files that runs in the page.
import { timed } from './timing.mjs';

let index;
let file;

export async function prepare(build, url) {
  const { createLocalIndex } = await import(`${build}/local.js`);
  index = await createLocalIndex();
  file = await (await fetch(url)).blob();
}

/** The longest task is the longest time for which a repeating timer could not run. */
export async function timeLoad() {
  let longestTask = 0;
  let lastTick = performance.now();
  const tick = () => {
    longestTask = Math.max(longestTask, performance.now() - lastTick);
    lastTick = performance.now();
  };
  const timer = setInterval(tick);
  let reports = 0;
  const { ms, value } = await timed(() => index.load(file, { onProgress: () => reports++ }));
  tick();
  clearInterval(timer);
  return { ms, longestTask, reports, rows: value.rows, fields: index.discover().fields };
}
