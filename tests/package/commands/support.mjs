// Runs the installed command as an operator would.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import Papa from 'papaparse';
import { startFaultProxy } from '../../servers/index.mjs';

/**
 * A new folder that holds `files`, in a project that has installed the package. A file that is not
 * text or bytes is written as JSON.
 */
export function workplace(project, files = {}) {
  const folder = mkdtempSync(join(project, 'work-'));
  const path = (name) => join(folder, name);

  function write(name, content) {
    mkdirSync(dirname(path(name)), { recursive: true });
    const isRaw = typeof content === 'string' || content instanceof Uint8Array;
    writeFileSync(path(name), isRaw ? content : JSON.stringify(content));
  }
  for (const entry of Object.entries(files)) write(...entry);

  // Nothing but Node is on the PATH, and no token of the developer's is in the environment.
  const start = (args, env) =>
    spawn(join(project, 'node_modules/.bin/crosstally'), args, {
      cwd: folder,
      env: { PATH: dirname(process.execPath), ...env },
    });

  /** The last argument may be `{ env, input }`. */
  function run(...args) {
    const { env, input } = typeof args.at(-1) === 'object' ? args.pop() : {};
    const child = start(args, env);
    child.stdin.end(input);
    return outcomeOf(child);
  }

  /** Resolves to the preview's address. It is stopped when the test ends. */
  async function preview(t, portal) {
    const child = start(['preview', portal, '--port', '0']);
    const exited = once(child, 'exit');
    t.after(async () => {
      child.kill('SIGINT');
      assert.deepEqual(await exited, [0, null]);
    });
    for await (const line of createInterface(child.stdout)) return /http:\S+/.exec(line)[0];
    assert.fail(await text(child.stderr));
  }

  const read = (name) => readFileSync(path(name), 'utf8');
  return { folder, path, read, write, start, run, preview };
}

export async function outcomeOf(child) {
  const [stdout, stderr, [status]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, 'close'),
  ]);
  return { stdout, stderr, status };
}

/** Asserts the exit status, and gives the outcome. */
export async function expect(status, running) {
  const outcome = await running;
  assert.equal(outcome.status, status, outcome.stderr + outcome.stdout);
  return outcome;
}

export const rowsOf = (csv, options) =>
  Papa.parse(csv, { header: true, skipEmptyLines: true, delimiter: ',', ...options }).data;

/** The cells of a printed table's lines. */
export const cellsOf = (output) => output.split('\n').map((line) => line.trim().split(/ {2,}/));

export const fileNode = (displayName, dataUrl, settings) => ({
  displayName,
  kind: 'local',
  dataUrl,
  ...settings,
});

export async function proxyOf(t, url) {
  const proxy = await startFaultProxy(url);
  t.after(proxy.stop);
  return proxy;
}
