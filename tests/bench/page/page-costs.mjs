import { networkOf, storedReplies } from './stored-replies.mjs';
import { race } from './timing.mjs';

/** Call it on a fresh page. */
export async function timeStart(url) {
  const start = performance.now();
  const { createFederation } = await import('/dist/index.js');
  const federation = await createFederation({ network: networkOf([url], ['field_0']) });
  await federation.query();
  const entries = performance.getEntriesByType('resource');
  return {
    ms: entries.find(({ name }) => name.startsWith(url)).startTime - start,
    scripts: entries
      .map(({ name }) => new URL(name).pathname)
      .filter((path) => path.startsWith('/dist/')),
  };
}

/** The tasks over 50 ms, which are all that a browser reports, in a page's first ten queries. */
export async function findLongTasks(urls, names) {
  const { createFederation } = await import('/dist/index.js');
  const federation = await createFederation({ network: networkOf(urls, names), cache: false });
  const durations = [];
  new PerformanceObserver((list) =>
    durations.push(...list.getEntries().map(({ duration }) => duration)),
  ).observe({ type: 'longtask' });
  for (let run = 0; run < 10; run++)
    await federation.query({ aggregations: names }, { onUpdate() {} });
  await new Promise((resolve) => setTimeout(resolve, 100));
  federation.close();
  return durations;
}

export async function timeShape(shape) {
  const { createFederation } = await import('/dist/index.js');
  const { names, replies } = storedReplies(shape);
  const urls = replies.map((_, i) => `https://node-${i}.invalid/`);
  const byUrl = new Map(urls.map((url, i) => [url, replies[i]]));
  const fetch = async (url) => new Response(byUrl.get(url));
  const federation = await createFederation({
    network: networkOf(urls, names),
    fetch,
    cache: false,
  });
  const { ms } = await race(
    { ms: () => federation.query({ aggregations: names }) },
    { budgetMs: 1200 },
  );
  const { memoryBytes } = federation.usage();
  federation.close();
  return { ms, memoryBytes };
}
