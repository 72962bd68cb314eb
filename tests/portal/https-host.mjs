// A static host as portals are published on: HTTPS, HTTP/2 and gzip, with a certificate of its own.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, readdirSync, statSync } from 'node:fs';
import { createSecureServer } from 'node:http2';
import { extname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { contentTypes } from '../support/static-server.mjs';

/** Chromium must be started with these. */
export const trustingFlags = ['--ignore-certificate-errors'];

const certificateRequest =
  'req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=127.0.0.1 -keyout -';

/** Resolves to `{ origin, publish, stop }`. `publish(folder)` serves that folder as it is then. */
export async function startHttpsHost() {
  const pem = execFileSync('openssl', certificateRequest.split(' '), { stdio: 'pipe' });
  const files = new Map();
  const server = createSecureServer({ key: pem, cert: pem }, (request, response) => {
    const path = request.url.split('?')[0].replace(/\/$/, '/index.html');
    if (!files.has(path)) return void response.writeHead(404).end();
    const type = contentTypes[extname(path)] ?? 'application/octet-stream';
    response.writeHead(200, {
      'Content-Type': type,
      'Content-Encoding': 'gzip',
      'Cache-Control': 'max-age=600',
    });
    response.end(files.get(path));
  });
  const sessions = new Set();
  server.on('session', (session) => sessions.add(session)).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return {
    origin: `https://127.0.0.1:${server.address().port}`,
    publish(folder) {
      for (const name of readdirSync(folder, { recursive: true })) {
        const path = join(folder, name);
        if (statSync(path).isFile()) files.set(`/${name}`, gzipSync(readFileSync(path)));
      }
    },
    stop() {
      server.close();
      for (const session of sessions) session.destroy();
    },
  };
}
