import type { Destination } from './engine.js';
import { open } from './read/open.js';
import { createPacer } from './turns.js';
import type { LoadOptions, LoadReport, LoadSource } from './types.js';

// The last step cannot pause, so it starts a turn of its own unless this one is younger.
const youngTurnMs = 5;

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
    for await (const { text, words, between, loaded } of pieces) {
      signal?.throwIfAborted();
      if (words) engine.giveWords(words);
      engine.callForBytes('read', text, between?.charCodeAt(0) ?? 0);
      if (loaded > reported) onProgress?.({ loaded, total });
      reported = Math.max(reported, loaded);
      await pauseAfter();
    }
    await pauseAfter(youngTurnMs);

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
