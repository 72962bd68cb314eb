// Runs programs and ends the script with one line when set-up cannot go on.
import { spawn } from 'node:child_process';
import { accessSync, constants } from 'node:fs';
import { homedir } from 'node:os';
import { basename, delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('../..', import.meta.url));

export const cacheFolder =
  process.env.CROSSTALLY_CACHE ??
  join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'crosstally');

// Progress goes to stderr, so that `npm pack --json` keeps a clean stdout.
export function announce(step) {
  console.error(`> ${step}`);
}

export function stop(reason) {
  console.error(`crosstally: ${reason}`);
  process.exit(1);
}

function isExecutable(path) {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/** The first of the named programs that is on PATH. */
export function findProgram(...names) {
  const folders = (process.env.PATH ?? '').split(delimiter);
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find(isExecutable);
}

const running = new Set();
process.on('exit', () => running.forEach((child) => child.kill()));

/**
 * Runs a program with its output shown, and stops the script if it fails. The program ends with
 * the script, unless it `mustFinish`.
 */
export async function run(program, args, { failure, mustFinish, ...options } = {}) {
  const child = spawn(program, args, { cwd: root, stdio: ['ignore', 2, 2], ...options });
  if (!mustFinish) running.add(child);
  const code = await new Promise((resolve) => {
    child
      .on('error', (error) => resolve(error.code))
      .on('close', (status, signal) => resolve(status ?? signal));
  });
  running.delete(child);
  if (code !== 0) stop(failure ?? `${basename(program)} failed (${code}); its output is above.`);
}
