// Serves folders and a blank page on loopback, under a strict Content Security Policy.
import { readFile } from 'node:fs/promises';
import { extname, join, resolve, sep } from 'node:path';
import { root } from '../../scripts/lib/shell.mjs';
import { listen } from './loopback.mjs';

const blankPage = '<!doctype html><title>Crosstally test</title><link rel="icon" href="data:,">';

export const contentTypes = {
  '.css': 'text/css',
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript',
  '.json': 'application/json',
  '.mjs': 'text/javascript',
  '.svg': 'image/svg+xml',
  '.wasm': 'application/wasm',
};

/** `folders` maps URL prefixes to folders, beside `/dist`. Resolves to `{ origin, stop }`. */
export function serveFolders(folders = {}, { headers = {} } = {}) {
  const mounts = Object.entries({ '/dist': 'dist', ...folders })
    .map(([prefix, folder]) => [prefix.replace(/\/?$/, '/'), resolve(root, folder)])
    .sort(([a], [b]) => b.length - a.length);

  async function read(url) {
    const path = decodeURIComponent(url.split('?')[0]);
    if (path === '/') return { type: contentTypes['.html'], body: blankPage };
    const [prefix, folder] = mounts.find(([prefix]) => path.startsWith(prefix));
    const file = join(folder, path.slice(prefix.length), path.endsWith('/') ? 'index.html' : '');
    if (!file.startsWith(folder + sep)) throw new Error('Outside the served folder');
    const type = contentTypes[extname(file)] ?? 'application/octet-stream';
    return { type, body: await readFile(file) };
  }

  return listen(async (request, response) => {
    const found = await read(request.url).catch(() => undefined);
    if (!found) return void response.writeHead(404).end('Not found');
    response.writeHead(200, {
      'Content-Type': found.type,
      'Content-Security-Policy': "script-src 'self' 'wasm-unsafe-eval'",
      ...headers,
    });
    response.end(found.body);
  });
}
