// What the benchmarks share in Node: a page to run in, and a table to print.
import assert from 'node:assert/strict';
import { startBrowser } from '../support/browser.mjs';
import { listen } from '../support/loopback.mjs';

// Isolation gives the page a timer of 5 µs in place of 100.
const isolation = {
  'Cross-Origin-Opener-Policy': 'same-origin',
  'Cross-Origin-Embedder-Policy': 'require-corp',
};

/**
 * Runs `work` with a browser. `call(module, name, ...args)` calls an export of
 * tests/bench/page/<module>.mjs in the page, and `reload()` starts on a fresh page.
 */
export async function inBrowser(work, { folders, headers, ...options } = {}) {
  const browser = await startBrowser({
    folders: { '/tests': 'tests', ...folders },
    headers: { ...isolation, ...headers },
    ...options,
  });
  try {
    const { page, errors } = await browser.openPage();
    const call = (...step) =>
      page.evaluate(
        async ([module, name, ...args]) =>
          (await import(`/tests/bench/page/${module}.mjs`))[name](...args),
        step,
      );
    await work({ call, page, reload: () => page.reload(), browser });
    assert.deepEqual(errors, []);
  } finally {
    await browser.stop();
  }
}

/** A stand-in node that gives one reply to every request. */
export const serveReply = (reply) =>
  listen((request, response) => {
    response.writeHead(200, {
      'Access-Control-Allow-Origin': '*',
      'Access-Control-Allow-Headers': 'authorization,content-type',
      'Content-Type': 'application/json',
    });
    response.end(request.method === 'OPTIONS' ? '' : reply);
  });

export const figure = (number) =>
  Number(number.toPrecision(3)).toLocaleString('en', { maximumFractionDigits: 4 });
export const times = (peer, ours) => `${figure(peer / ours)}x`;
export const size = (bytes) =>
  bytes < 1e6 ? `${figure(bytes / 1e3)} kB` : `${figure(bytes / 1e6)} MB`;

/** Prints rows, which are objects with the same keys, as Markdown. */
export function printTable(title, rows) {
  const columns = [...new Set(rows.flatMap(Object.keys))];
  const show = (value) => (typeof value === 'number' ? figure(value) : (value ?? ''));
  const lines = [
    columns,
    columns.map(() => '---'),
    ...rows.map((row) => columns.map((name) => show(row[name]))),
  ];
  const widths = columns.map((_, i) => Math.max(...lines.map((line) => line[i].length)));
  console.log(`\n### ${title}\n`);
  for (const line of lines)
    console.log(`| ${line.map((cell, i) => cell.padEnd(widths[i])).join(' | ')} |`);
}
