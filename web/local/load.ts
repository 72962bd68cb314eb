import type { Destination } from './engine.js';
import { open } from './read/open.js';
import type { LoadOptions, LoadReport, LoadSource } from './types.js';

// How long a load may keep the page from painting, and how much of that its last step may need.
const longestTurnMs = 40;
const lastStepMs = 35;

/** Returns a function that lets other tasks run, if this one has taken `ms` or longer. */
function createPacer(): (ms: number) => Promise<void> {
  let turnStart = performance.now();
  return async (ms) => {
    if (performance.now() - turnStart < ms) return;
    await new Promise((resolve) => setTimeout(resolve));
    turnStart = performance.now();
  };
}

export async function load(
  destination: Destination,
  source: LoadSource,
  { signal, onProgress, ...given }: LoadOptions = {},
): Promise<LoadReport> {
  const { engine } = destination;
  // As everywhere in network.json, null means that an option is absent.
  const options: LoadOptions = Object.fromEntries(
    Object.entries<unknown>(given).filter(([, value]) => value !== null),
  );
  try {
    engine.call('beginLoad', JSON.stringify(options));
    const pauseAfter = createPacer();
    const { format, delimiter, pieces, total, warnings = [] } = await open(source, options);
    engine.call('chooseReader', JSON.stringify({ format, delimiter }));

    let reported = 0;
    for await (const { text, words, loaded } of pieces) {
      signal?.throwIfAborted();
      if (words) engine.giveWords(words);
      engine.call('read', text);
      if (loaded > reported) onProgress?.({ loaded, total });
      reported = loaded;
      await pauseAfter(longestTurnMs);
    }
    await pauseAfter(longestTurnMs - lastStepMs);

    let report: unknown;
    await destination.commit(() => {
      signal?.throwIfAborted();
      report = engine.call('finishLoad');
      return true;
    });
    const told = report as LoadReport;
    return { ...told, warnings: [...warnings, ...told.warnings] };
  } finally {
    if (!engine.isClosed) engine.call('abandonLoad');
  }
}
