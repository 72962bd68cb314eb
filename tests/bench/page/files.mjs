// The part of the benchmark of files that runs in the page.
import { timed } from './timing.mjs';

let index;
let file;
let federation;

export async function prepare(build, url) {
  const { createLocalIndex } = await import(`${build}/local.js`);
  const { createFederation } = await import(`${build}/index.js`);
  index = await createLocalIndex();
  federation = await createFederation({ local: index, timeoutMs: 60_000 });
  file = await (await fetch(url)).blob();
}

/** The longest task is the longest time for which a repeating timer could not run. */
async function watched(work) {
  let longestTask = 0;
  let lastTick = performance.now();
  const tick = () => {
    longestTask = Math.max(longestTask, performance.now() - lastTick);
    lastTick = performance.now();
  };
  const timer = setInterval(tick);
  const { ms, value } = await timed(work);
  tick();
  clearInterval(timer);
  return { ms, longestTask, value };
}

export async function timeLoad() {
  let reports = 0;
  const { value, ...times } = await watched(() =>
    index.load(file, { onProgress: () => reports++ }),
  );
  return { ...times, reports, rows: value.rows, fields: index.discover().fields };
}

export async function timeRequest(method, request) {
  const { value, ...times } = await watched(() => federation[method](request));
  return { ...times, complete: value.complete };
}
