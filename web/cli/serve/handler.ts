// GraphQL over HTTP, and who may ask: by host name, origin, token and rate.
import type { IncomingMessage, RequestListener, ServerResponse } from 'node:http';
import { createHandler as createGraphqlHandler } from 'graphql-http';
import { messageOf } from '../failure.js';
import { isLoopback } from '../loopback.js';
import { tell } from '../output/terminal.js';
import { createRateLimit, mostBodyBytes } from './limits.js';
import type { ServedNode } from './node.js';

export interface HandlerOptions {
  /** Of the pages that may ask, or `*` for any. By default, pages on this machine. */
  origins?: string[];
  /** The names that the node answers to, beside loopback's. By default, any. */
  hostNames?: string[];
  requestsPerMinute?: number;
}

/** Gives the node that this caller may ask, or nothing if its token will not do. */
export type NodeChooser = (
  request: IncomingMessage,
) => ServedNode | undefined | Promise<ServedNode | undefined>;

export const usualRate = 3_000;

/** Ends a request with this status. Its message is for the caller to read. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly headers: Record<string, string> = {},
  ) {
    super(message);
  }
}

const urlOf = (text: string) => (URL.canParse(text) ? new URL(text) : undefined);

function checkHost({ headers }: IncomingMessage, names: string[]) {
  // Any site can point its own name at this machine, and its pages would then be of our origin.
  const url = urlOf(`http://${headers.host ?? ''}`);
  if (url && (isLoopback(url) || names.includes(url.hostname))) return;
  throw new Refusal(403, 'The node does not answer to this name: its operator may add --name.');
}

function allowOrigin({ headers }: IncomingMessage, response: ServerResponse, origins?: string[]) {
  const { origin } = headers;
  if (origin === undefined) return;
  const url = urlOf(origin);
  if (!(origins ? origins.includes('*') || origins.includes(origin) : url && isLoopback(url))) {
    throw new Refusal(403, 'The node does not answer this origin: its operator may add --origin.');
  }
  response.setHeader('Access-Control-Allow-Origin', origin);
  response.setHeader('Access-Control-Expose-Headers', 'Retry-After');
}

async function readBody(request: IncomingMessage): Promise<string> {
  const pieces: Buffer[] = [];
  let bytes = 0;
  // What comes past the limit is dropped, so that the caller can still read the refusal.
  for await (const piece of request as AsyncIterable<Buffer>) {
    bytes += piece.length;
    if (bytes <= mostBodyBytes) pieces.push(piece);
  }
  if (bytes <= mostBodyBytes) return Buffer.concat(pieces).toString();
  throw new Refusal(413, `The request passes the limit of ${mostBodyBytes >> 20} MiB.`);
}

const answerGraphql = createGraphqlHandler<ServedNode>({
  onSubscribe({ raw: node }, parameters) {
    const { json, hasRun } = node.answer(parameters);
    const headers = { 'content-type': 'application/json; charset=utf-8' };
    return [json, { status: hasRun ? 200 : 400, statusText: '', headers }];
  },
});

function refuse(response: ServerResponse, { status, headers, message }: Refusal) {
  response.writeHead(status, { ...headers, 'Content-Type': 'application/json; charset=utf-8' });
  response.end(JSON.stringify({ errors: [{ message }] }));
}

export function createHandler(nodeFor: NodeChooser, options: HandlerOptions = {}): RequestListener {
  const { origins, hostNames, requestsPerMinute = usualRate } = options;
  const secondsToWait = createRateLimit(requestsPerMinute);

  async function respond(request: IncomingMessage, response: ServerResponse) {
    const { method = 'GET', url = '/', headers } = request;
    response.setHeader('Cache-Control', 'no-store');
    response.setHeader('X-Content-Type-Options', 'nosniff');
    response.setHeader('Vary', 'Origin');
    if (hostNames) checkHost(request, hostNames);
    allowOrigin(request, response, origins);
    if (!/^\/graphql\/?(\?|$)/.test(url)) throw new Refusal(404, 'The node is at /graphql.');
    if (method === 'OPTIONS') {
      response.writeHead(204, {
        'Access-Control-Allow-Methods': 'GET, POST',
        'Access-Control-Allow-Headers': 'Authorization, Content-Type',
        'Access-Control-Max-Age': '7200',
      });
      return void response.end();
    }

    const wait = secondsToWait(request.socket.remoteAddress ?? '');
    if (wait > 0) {
      const message = `The node takes ${requestsPerMinute} requests a minute from one address.`;
      throw new Refusal(429, message, { 'Retry-After': String(wait) });
    }
    const node = await nodeFor(request);
    if (!node) {
      throw new Refusal(401, 'The token is missing or not valid.', {
        'WWW-Authenticate': 'Bearer',
      });
    }
    const body = method === 'POST' ? await readBody(request) : null;
    const [reply, init] = await answerGraphql({
      method,
      url,
      headers,
      body,
      raw: node,
      context: null,
    });
    response.writeHead(init.status, init.headers).end(reply);
  }

  return (request, response) => {
    respond(request, response).catch((cause: unknown) => {
      if (cause instanceof Refusal) return refuse(response, cause);
      if (request.socket.destroyed) return;
      tell(`crosstally: A request failed: ${messageOf(cause)}`);
      refuse(response, new Refusal(500, 'The node could not answer.'));
    });
  };
}
