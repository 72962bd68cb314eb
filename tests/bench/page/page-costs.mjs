import { plainMerge } from './plain-merge.mjs';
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

/** Two shapes in one race, each by Crosstally and by plain JavaScript. */
export async function timeGrowth(...shapes) {
  const { createFederation } = await import('/dist/index.js');
  const contenders = {};
  const federations = [];
  for (const [i, shape] of shapes.entries()) {
    const { names, replies } = storedReplies(shape);
    const urls = replies.map((_, node) => `https://node-${node}.invalid/`);
    const byUrl = new Map(urls.map((url, node) => [url, replies[node]]));
    const fetch = async (url) => new Response(byUrl.get(url));
    const network = networkOf(urls, names);
    federations[i] = await createFederation({ network, fetch, cache: false });
    contenders[`ours${i}`] = () => federations[i].query({ aggregations: names });
    contenders[`plain${i}`] = () => plainMerge(fetch, urls, names);
  }
  const ms = await race(contenders, { budgetMs: 8000 });
  return federations.map((federation, i) => {
    const { memoryBytes } = federation.usage();
    federation.close();
    return { ours: ms[`ours${i}`], plain: ms[`plain${i}`], memoryBytes };
  });
}

/** Call it on a fresh page. */
export async function askOnce(urls, names, declares) {
  const { createFederation } = await import('/dist/index.js');
  const network = networkOf(urls, names);
  if (!declares) for (const node of network.remoteNodes) delete node.fields;
  const federation = await createFederation({ network });
  const { exact } = await federation.query({ aggregations: names }, { onUpdate() {} });
  if (!exact) throw new Error('A node did not answer.');
  federation.close();
}
