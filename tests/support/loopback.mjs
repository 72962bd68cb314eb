// An HTTP server on a free loopback port.
import { once } from 'node:events';
import { createServer } from 'node:http';

/** Resolves to `{ origin, stop }`; stopping also ends the requests still open. */
export async function listen(handler) {
  // Size limits are for the server under test to enforce.
  const server = createServer({ maxHeaderSize: 1 << 20 }, handler).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return {
    origin: `http://127.0.0.1:${server.address().port}`,
    stop: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}
