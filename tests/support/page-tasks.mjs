// What an action costs a page's main thread, from Chromium's trace.

export const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];

/** The tasks of the page's main thread during `work`: how long each took, and its share of CPU. */
export async function traceTasks(browser, page, work) {
  await browser.startTracing(page, { categories: ['toplevel', 'blink.user_timing'] });
  await page.evaluate(() => performance.mark('main thread'));
  const outcome = await work();
  const { traceEvents } = JSON.parse(await browser.stopTracing());
  const { pid, tid, ts } = traceEvents.find(({ name }) => name === 'main thread');
  const tasks = traceEvents.filter(
    (event) =>
      event.name.endsWith('::RunTask') && event.pid === pid && event.tid === tid && event.ts > ts,
  );
  const took = tasks.map(({ dur = 0 }) => dur / 1000);
  const used = tasks.map(({ tdur = 0 }) => tdur / 1000);
  const cpu = used.reduce((sum, ms) => sum + ms);
  return { ...outcome, task: Math.max(...took), taskCpu: Math.max(...used), cpu };
}
