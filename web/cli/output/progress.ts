// Says on standard error what long work is at: on one changing line in a terminal, and otherwise
// in a plain line now and then.
import { inert, tell } from './terminal.js';

export type Report = (step: string) => void;

const terminalPeriodMs = 250;
const pipedPeriodMs = 10_000;

export async function withProgress<Result>(work: (report: Report) => Promise<Result>) {
  const { stderr } = process;
  const started = performance.now();
  let step = '';

  function draw(line: string) {
    stderr.cursorTo(0);
    stderr.write(inert(line).slice(0, (stderr.columns || 80) - 1));
    stderr.clearLine(1);
  }
  const show = stderr.isTTY ? draw : tell;
  const timer = setInterval(
    () => {
      if (step) show(`${step} (${Math.round((performance.now() - started) / 1000)} s)`);
    },
    stderr.isTTY ? terminalPeriodMs : pipedPeriodMs,
  );
  try {
    return await work((next) => (step = next));
  } finally {
    clearInterval(timer);
    if (stderr.isTTY && step) draw('');
  }
}
