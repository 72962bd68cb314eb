// Proxies on loopback that stand in for a real network, and the round trips that they saw.
import { setTimeout as sleep } from 'node:timers/promises';
import { startFaultProxy } from '../servers/fault-proxy.mjs';

const cors = {
  'access-control-allow-origin': '*',
  'access-control-allow-headers': 'authorization,content-type',
  'access-control-max-age': '600',
};

/** One direction of a line. Whatever is sent waits for all that was sent before it. */
function createDirection(delayMs, bitsPerSecond) {
  let freeAt = 0;
  return (bytes) => {
    const now = performance.now();
    freeAt = Math.max(freeAt, now) + (8000 * bytes) / bitsPerSecond;
    return sleep(freeAt - now + delayMs);
  };
}

const sentBytes = ({ url, body }) => url.length + Buffer.byteLength(body);
const sum = (numbers) => numbers.reduce((all, number) => all + number, 0);

/** One client's line. `reach(url)` starts a proxy for a server, and all of them share the line. */
export function createLink({ roundTripMs, bitsPerSecond = Infinity }) {
  const up = createDirection(roundTripMs / 2, bitsPerSecond);
  const down = createDirection(roundTripMs / 2, bitsPerSecond);
  const proxies = [];

  async function carry(request, forward) {
    request.startedAt = performance.now();
    await up(sentBytes(request));
    const reply = request.kind === 'preflight' ? { status: 204, body: '' } : await forward();
    await down(reply.body.length);
    request.endedAt = performance.now();
    return { ...reply, headers: { ...reply.headers, ...cors } };
  }

  return {
    async reach(url) {
      const proxy = await startFaultProxy(url);
      proxy.inject(carry, { on: 'all' });
      proxies.push(proxy);
      return proxy;
    },
    stop: () => Promise.all(proxies.map((proxy) => proxy.stop())),
  };
}

/** Empties a proxy's log. `trips` is its longest chain of requests, without preflights. */
export function takeTraffic(proxy) {
  const requests = proxy.requests.splice(0).filter(({ kind }) => kind !== 'preflight');
  const depths = [];
  for (const { startedAt } of requests) {
    depths.push(1 + Math.max(0, ...depths.filter((_, i) => requests[i].endedAt <= startedAt)));
  }
  return {
    requests,
    trips: Math.max(0, ...depths),
    sent: sum(requests.map(sentBytes)),
    received: sum(requests.map(({ replyBytes }) => replyBytes)),
  };
}
