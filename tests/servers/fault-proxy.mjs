// A proxy in front of a real node, which logs every request and injects faults.
import { EventEmitter, once } from 'node:events';
import { request as httpRequest } from 'node:http';
import { Readable, pipeline } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { listen } from '../support/loopback.mjs';

const allowAnyOrigin = { 'access-control-allow-origin': '*', 'access-control-expose-headers': '*' };

const without = (headers, pattern) =>
  Object.fromEntries(Object.entries(headers).filter(([name]) => !pattern.test(name)));

function graphqlOf({ method, url, body }) {
  if (method !== 'GET') return JSON.parse(body);
  const parameters = new URL(url, 'http://127.0.0.1').searchParams;
  return { query: parameters.get('query'), variables: JSON.parse(parameters.get('variables')) };
}

/** The GraphQL of a GET or POST. `kind` is `discovery`, `count`, `preflight` or `other`. */
export function readGraphql(request) {
  if (request.method === 'OPTIONS') return { kind: 'preflight' };
  try {
    const { query, variables } = graphqlOf(request);
    if (typeof query !== 'string') return { kind: 'other' };
    const kind = /\bconfigs\s*\{|\{mapping\b|\b__type\s*\(/.test(query) ? 'discovery' : 'count';
    return { kind, query, variables: variables ?? {} };
  } catch {
    return { kind: 'other' };
  }
}

/**
 * A fault is `async (request, forward) => reply`, where `forward()` gives the real node's reply.
 * A reply is `{ status, headers, body }`, and may add `cut` or `reset`. The body may be a stream.
 */
export const faults = {
  delay: (ms) => (request, forward) => sleep(ms, undefined, { ref: false }).then(forward),

  /** Holds requests until the fault's `release()` is called; `arrived` resolves on the first. */
  hold() {
    let release, arrive;
    const released = new Promise((resolve) => (release = resolve));
    const arrived = new Promise((resolve) => (arrive = resolve));
    const fault = (request, forward) => {
      arrive(request);
      return released.then(forward);
    };
    return Object.assign(fault, { release, arrived });
  },

  /** Answers in the node's place, with CORS headers. A body that is not text is sent as JSON. */
  respond:
    ({ status = 200, headers = {}, body = '' }) =>
    () => ({ status, headers: { ...allowAnyOrigin, ...headers }, body }),

  /** `change(json, request)` edits the real reply in place, or returns another body. */
  rewrite: (change) => async (request, forward) => {
    const reply = await forward();
    const json = JSON.parse(reply.body);
    return { ...reply, body: (await change(json, request)) ?? json };
  },

  /** Drops the connection half-way through the body; `clean` sends that half as if it were all. */
  cut:
    ({ clean = false } = {}) =>
    async (request, forward) => {
      const reply = await forward();
      if (!clean) return { ...reply, cut: true };
      return { ...reply, body: reply.body.subarray(0, reply.body.length >> 1) };
    },

  /** Starts a reply of unstated length, and then sends nothing more, or blanks without end. */
  unending:
    ({ floods = false } = {}) =>
    () => {
      const blanks = Buffer.alloc(1 << 20, ' ');
      // It stalls in the end, so that a client that is slow to hang up cannot fill the machine.
      let mebibytesLeft = floods ? 256 : 0;
      const body = new Readable({ read: () => mebibytesLeft-- > 0 && body.push(blanks) });
      body.push('{"data":');
      return { status: 200, headers: allowAnyOrigin, body };
    },

  reset: () => () => ({ reset: true }),

  dropCors: () => async (request, forward) => {
    const reply = await forward();
    return { ...reply, headers: without(reply.headers, /^access-control-/) };
  },

  redirect: (location, status = 307) => faults.respond({ status, headers: { location } }),

  /** Refuses requests whose `header` is not exactly `value`, such as `Bearer abc`. */
  requireToken(value, { header = 'authorization', status = 401 } = {}) {
    const refuse = faults.respond({ status, body: { message: 'Invalid token' } });
    return (request, forward) =>
      request.headers[header.toLowerCase()] === value ? forward() : refuse();
  },
};

async function askNode(origin, { method, url, headers, body }) {
  const options = { method, path: url, headers: without(headers, /^(host|connection)$/) };
  const outgoing = httpRequest(origin, { ...options, agent: false }).end(body);
  const [response] = await once(outgoing, 'response');
  return {
    status: response.statusCode,
    headers: without(response.headers, /^(connection|keep-alive|transfer-encoding)$/),
    body: await buffer(response),
  };
}

function send(response, request, { status, headers, body = '', cut, reset }) {
  if (request.aborted) return;
  request.dropped = Boolean(cut || reset);
  if (reset) return void response.socket.resetAndDestroy();

  if (body instanceof Readable)
    return void pipeline(body, response.writeHead(status, headers), () => {});
  const isJson = typeof body !== 'string' && !(body instanceof Uint8Array);
  const bytes = Buffer.from(isJson ? JSON.stringify(body) : body);
  const sent = cut ? bytes.subarray(0, bytes.length >> 1) : bytes;
  Object.assign(request, { status, replyBytes: sent.length });
  if (isJson) response.setHeader('content-type', 'application/json');
  response.writeHead(status, { ...headers, 'content-length': bytes.length });
  if (cut) response.write(sent, () => response.destroy());
  else response.end(sent);
}

/** Starts a proxy for `target`; the result's `url` is the same path on the proxy. */
export async function startFaultProxy(target) {
  const { origin, pathname } = new URL(target);
  const changes = new EventEmitter().setMaxListeners(0);
  const requests = [];
  const rules = new Set();
  const dropped = [];

  function takeFaults(request) {
    const due = [...rules].filter((rule) => rule.times > 0 && rule.applies(request));
    for (const rule of due) rule.times--;
    return due.map((rule) => rule.fault);
  }

  async function handle(incoming, response) {
    const { method, url, headers } = incoming;
    const request = { method, url, headers, replyBytes: 0, aborted: false };
    response.on('close', () => {
      request.aborted = !response.writableFinished && !request.dropped;
      changes.emit('change');
    });
    request.body = (await buffer(incoming)).toString();
    if (dropped.some((isDropped) => isDropped(request))) return void response.destroy();
    requests.push(Object.assign(request, readGraphql(request)));
    changes.emit('change');

    const answer = takeFaults(request).reduceRight(
      (forward, fault) => async () => fault(request, forward),
      () => askNode(origin, request),
    );
    send(response, request, await answer());
  }

  const server = await listen((incoming, response) =>
    handle(incoming, response).catch((error) => {
      if (response.headersSent) response.destroy();
      else response.writeHead(502, allowAnyOrigin).end(`Fault proxy: ${error.message}`);
    }),
  );

  return {
    url: server.origin + pathname.replace(/\/$/, ''),
    requests,
    stop: server.stop,

    /**
     * Applies a fault to the next `times` requests that `on` selects: a kind, `all`, or a
     * predicate; by default everything but preflights. Faults stack, the first added outermost.
     * Returns a function that removes the fault.
     */
    inject(fault, { on = ({ kind }) => kind !== 'preflight', times = Infinity } = {}) {
      const applies = typeof on === 'function' ? on : ({ kind }) => on === 'all' || on === kind;
      const rule = { fault, applies, times };
      rules.add(rule);
      return () => rules.delete(rule);
    },

    /** Resolves to the first logged request that satisfies `predicate`, now or later. */
    async waitFor(predicate, timeoutMs = 10_000) {
      const signal = AbortSignal.timeout(timeoutMs);
      while (!requests.some(predicate)) await once(changes, 'change', { signal });
      return requests.find(predicate);
    },

    /** From now on, requests that satisfy `predicate` are neither logged nor answered. */
    drop: (predicate) => void dropped.push(predicate),

    /** Forgets all faults and logged requests. */
    clear() {
      rules.clear();
      requests.length = 0;
    },
  };
}
