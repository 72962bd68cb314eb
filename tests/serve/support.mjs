// Served nodes for the tests: in this process, or as the spawned command.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { createHandler, loadNode } from '../../dist/cli/served-node.js';
import { createFederation } from '../../dist/index.js';
import { root } from '../../scripts/lib/shell.mjs';
import { listen } from '../support/loopback.mjs';

export const times = (length, make) => Array.from({ length }, (_, i) => make(i));

/** Resolves to the node's URL. */
export async function serveRecords(t, records, options) {
  const node = await loadNode(records, options);
  const server = await listen(createHandler(() => node, { requestsPerMinute: Infinity }));
  t.after(server.stop);
  return `${server.origin}/graphql`;
}

export async function clientOf(t, nodes, network) {
  const remoteNodes = nodes.map((node, i) => ({
    displayName: `node ${i}`,
    documentType: 'file',
    ...node,
  }));
  const federation = await createFederation({ network: { ...network, remoteNodes } });
  t.after(() => federation.close());
  return federation;
}

export const post = (url, query, { variables, headers } = {}) =>
  fetch(url, {
    method: 'POST',
    headers: { 'content-type': 'application/json', ...headers },
    body: JSON.stringify({ query, variables }),
  });

/** The reply to a selection under `file`, in which `$filters` may stand. */
export async function replyTo(url, selection, filters) {
  const head = selection.includes('$filters') ? 'query($filters:JSON)' : '';
  return (await post(url, `${head}{file{${selection}}}`, { variables: { filters } })).json();
}

export async function dataOf(...args) {
  const { data, errors } = await replyTo(...args);
  assert.equal(errors, undefined);
  return data.file;
}

export function writeScratch(t, name, content) {
  const folder = mkdtempSync(join(tmpdir(), 'crosstally-serve-'));
  t.after(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

/** `said(pattern)` waits for a line of standard error. `url` is absent if the command failed. */
export async function startCommand(t, ...args) {
  const main = join(root, 'dist/cli/main.js');
  const child = spawn(process.execPath, [main, 'serve', '--port', '0', ...args]);
  const exited = once(child, 'close');
  t.after(() => (child.kill(), exited));
  const remarks = createInterface(child.stderr)[Symbol.asyncIterator]();
  async function said(pattern) {
    const lines = [];
    for (let next; !(next = await remarks.next()).done; lines.push(next.value)) {
      if (pattern.test(next.value)) return;
    }
    assert.fail(`The command never said ${pattern}, but:\n${lines.join('\n')}`);
  }
  const { value: first } = await createInterface(child.stdout)[Symbol.asyncIterator]().next();
  return { url: first?.match(/http:\S+/)[0], child, exited, said };
}
