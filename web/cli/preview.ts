// Serves a portal folder to this machine alone.
import { once } from 'node:events';
import { createReadStream, existsSync } from 'node:fs';
import { realpath, stat } from 'node:fs/promises';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { extname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { codeOf, fail, failWith, Status } from './failure.js';
import { print } from './output/terminal.js';
import { pathWithin } from './paths.js';

const host = '127.0.0.1';
export const usualPort = 8080;
export const previewOrigin = `http://${host}:${usualPort}`;

// A browser insists on these. Data files are read as bytes, whatever their type.
const contentTypes = new Map([
  ['.css', 'text/css; charset=utf-8'],
  ['.html', 'text/html; charset=utf-8'],
  ['.js', 'text/javascript; charset=utf-8'],
  ['.json', 'application/json'],
  ['.png', 'image/png'],
  ['.svg', 'image/svg+xml'],
  ['.txt', 'text/plain; charset=utf-8'],
  ['.woff2', 'font/woff2'],
]);

/** The file that a request names, unless it is hidden or, through a link, outside `root`. */
async function find(root: string, target: string) {
  const path = decodeURIComponent(target.replace(/\?.*/s, ''));
  const file = await realpath(join(root, path, path.endsWith('/') ? 'index.html' : ''));
  const inside = pathWithin(root, file);
  if (inside === undefined || /(^|[/\\])\./.test(inside)) return undefined;
  const about = await stat(file);
  return about.isFile() ? { file, size: about.size } : undefined;
}

async function respond(root: string, request: IncomingMessage, response: ServerResponse) {
  const refuse = (status: number, reason: string) =>
    void response.writeHead(status, { 'Content-Type': 'text/plain' }).end(reason);

  // Any site can point its own name at this machine, and would then be allowed to read the data.
  if (!/^(127\.0\.0\.1|localhost)(:\d+)?$/i.test(request.headers.host ?? '')) {
    return refuse(403, `The preview answers only to ${host} and localhost.`);
  }
  if (request.method !== 'GET' && request.method !== 'HEAD') {
    response.setHeader('Allow', 'GET, HEAD');
    return refuse(405, 'The preview only serves files.');
  }
  const found = await find(root, request.url ?? '/').catch(() => undefined);
  if (!found) return refuse(404, 'The folder has no such file.');

  response.writeHead(200, {
    'Content-Type':
      contentTypes.get(extname(found.file).toLowerCase()) ?? 'application/octet-stream',
    'Content-Length': found.size,
    'Cache-Control': 'no-store',
    'X-Content-Type-Options': 'nosniff',
  });
  if (request.method === 'HEAD') response.end();
  else await pipeline(createReadStream(found.file), response);
}

async function listen(server: Server, port: number | undefined): Promise<void> {
  try {
    await once(server.listen(port ?? usualPort, host), 'listening');
  } catch (cause) {
    if (port === undefined && codeOf(cause) === 'EADDRINUSE') return listen(server, 0);
    failWith(`Cannot listen on port ${port ?? usualPort}, so give another with --port`)(cause);
  }
}

export async function preview(folder: string, { port }: { port?: number }): Promise<Status> {
  const root = await realpath(folder).catch(failWith(`Cannot open ${folder}`));
  if (!existsSync(join(root, 'index.html'))) {
    fail(
      `${folder} is not a portal folder, as it has no index.html. "crosstally init" writes one.`,
    );
  }
  const server = createServer((request, response) => {
    respond(root, request, response).catch(() => response.destroy());
  });
  await listen(server, port);
  const stopped = new Promise((resolve) =>
    process.once('SIGINT', resolve).once('SIGTERM', resolve),
  );
  const address = `http://${host}:${(server.address() as AddressInfo).port}/`;
  await print([`The portal is at ${address}`, 'Reload it after each edit. Press Ctrl-C to stop.']);

  await stopped;
  server.close();
  server.closeAllConnections();
  return Status.ok;
}
