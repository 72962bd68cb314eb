// Whether a browser on the portal's origin may reach a node. Node heeds no CORS, so the requests
// that the engine made are repeated as a browser would send them, and judged by its rules.
import type { NodeInfo, NodeSettings } from 'crosstally';
import { isLoopback } from '../loopback.js';
import { listed } from '../output/words.js';
import type { Finding } from './findings.js';

interface Sent {
  url: URL;
  init: RequestInit;
}

/** A `fetch` that keeps the first request of each method to each path. */
export function recordRequests() {
  const sent = new Map<string, Sent>();
  return {
    fetch: (address: string, init: RequestInit) => {
      const url = new URL(address);
      const key = `${init.method ?? 'GET'} ${url.origin}${url.pathname}`;
      if (!sent.has(key)) sent.set(key, { url, init });
      return fetch(address, init);
    },
    /** Several nodes may share a server, and are told apart by their index. */
    to(node: NodeInfo, { index }: NodeSettings): Sent[] {
      const base = new URL(node.url ?? 'about:blank');
      const folder = `${base.pathname.replace(/\/$/, '')}/`;
      const isIndex = (part: string) => part === index || part === encodeURIComponent(index ?? '');
      return [...sent.values()].filter(({ url: { origin, pathname } }) => {
        if (origin !== base.origin) return false;
        if (pathname === base.pathname) return true;
        return pathname.startsWith(folder) && pathname.split('/').some(isIndex);
      });
    },
  };
}

export interface Visit {
  origin: string;
  /** Those that the portal sends to this node for a signed-in user. */
  headerNames: string[];
  sendsCookies: boolean;
  timeoutMs: number;
}

type Obstacle = Pick<Finding, 'problem' | 'change'>;

const itemsOf = (header: string | null) => header?.toLowerCase().split(/\s*,\s*/) ?? [];

function originObstacle({ headers }: Response, visit: Visit, what: string): Obstacle | undefined {
  const { origin, sendsCookies } = visit;
  const allowed = headers.get('Access-Control-Allow-Origin');
  if (allowed !== origin && (allowed !== '*' || sendsCookies)) {
    const given = allowed === null ? 'no Access-Control-Allow-Origin' : `allows "${allowed}"`;
    return {
      problem: `its ${what} ${allowed === null ? 'has ' : ''}${given}.`,
      change: `Have it send "Access-Control-Allow-Origin: ${origin}", once, on every reply.`,
    };
  }
  if (sendsCookies && headers.get('Access-Control-Allow-Credentials') !== 'true') {
    return {
      problem: `its ${what} does not allow cookies.`,
      change: 'Have it send "Access-Control-Allow-Credentials: true", or remove "credentials".',
    };
  }
  return undefined;
}

async function send(url: URL, init: RequestInit, { timeoutMs }: Visit): Promise<Response> {
  const signal = AbortSignal.timeout(timeoutMs);
  const response = await fetch(url, { ...init, redirect: 'manual', signal });
  await response.body?.cancel();
  return response;
}

async function preflightObstacle({ url, init }: Sent, visit: Visit) {
  const names = [...visit.headerNames, ...(init.body ? ['Content-Type'] : [])];
  if (names.length === 0) return undefined;
  const headers = {
    Origin: visit.origin,
    'Access-Control-Request-Method': init.method ?? 'GET',
    'Access-Control-Request-Headers': names.join().toLowerCase().split(',').sort().join(),
  };
  const response = await send(url, { method: 'OPTIONS', headers }, visit);
  if (!response.ok) {
    return {
      problem: `it answers the browser's preflight with HTTP ${response.status}.`,
      change: `Have it allow ${visit.origin}, and answer OPTIONS with 204 without a token.`,
    };
  }
  const allowed = itemsOf(response.headers.get('Access-Control-Allow-Headers'));
  const isAllowed = (name: string) =>
    allowed.includes(name) ||
    (allowed.includes('*') && name !== 'authorization' && !visit.sendsCookies);
  const refused = names.filter((name) => !isAllowed(name.toLowerCase()));
  const headerObstacle = {
    problem: `its preflight does not allow ${listed(refused)}.`,
    change: `Have it send "Access-Control-Allow-Headers: ${names.join(', ')}".`,
  };
  return (
    originObstacle(response, visit, 'preflight') ??
    (refused.length > 0 ? headerObstacle : undefined)
  );
}

const mostRedirects = 5;

async function requestObstacle(sent: Sent, visit: Visit, hops = 0): Promise<Obstacle | undefined> {
  const atPreflight = await preflightObstacle(sent, visit);
  if (atPreflight) return atPreflight;
  const headers = new Headers(sent.init.headers);
  headers.set('Origin', visit.origin);
  const response = await send(sent.url, { ...sent.init, headers }, visit);
  const target =
    response.status >= 300 && response.status < 400 && response.headers.get('Location');
  const obstacle = originObstacle(response, visit, target ? 'redirect' : 'reply');
  if (obstacle || !target || hops === mostRedirects) return obstacle;
  // Only the plain request goes on: a token never follows a redirect.
  const { method, body } = sent.init;
  const init = { method, body, headers: body ? { 'Content-Type': 'application/json' } : undefined };
  return requestObstacle({ url: new URL(target, sent.url), init }, visit, hops + 1);
}

const kindAdvice = new Map([
  ['arranger', 'Arranger takes the origin in ALLOWED_CORS_ORIGINS.'],
  ['opensearch', 'OpenSearch takes this as http.cors.enabled, allow-origin and allow-headers.'],
  ['couchbase', 'Couchbase sends no such header, so put a proxy before it.'],
]);

/** `requests` are those that the engine made to the node. */
export async function accessFindings(
  { nodeId, kind, url: address }: NodeInfo,
  requests: Sent[],
  visit: Visit,
): Promise<Finding[]> {
  const url = new URL(address ?? 'about:blank');
  const portal = new URL(visit.origin);
  if (!url.protocol.startsWith('http') || url.origin === portal.origin) return [];
  const keptOut = (code: string, { problem, change }: Obstacle): Finding => {
    return {
      code,
      nodeId,
      problem: `A browser on ${visit.origin} is kept out: ${problem}`,
      change,
    };
  };

  if (portal.protocol === 'https:' && url.protocol === 'http:' && !isLoopback(url)) {
    const problem = 'an https page may not call an http address.';
    return [keptOut('mixed_content', { problem, change: 'Serve the node over https.' })];
  }
  for (const request of requests) {
    const obstacle = await requestObstacle(request, visit).catch(() => ({
      problem: 'it does not answer a request with that origin.',
      change: 'Have it, and any gateway before it, answer OPTIONS and allow the origin.',
    }));
    if (!obstacle) continue;
    const change = [obstacle.change, kindAdvice.get(kind)].filter(Boolean).join(' ');
    return [keptOut('cors', { ...obstacle, change })];
  }
  if (!isLoopback(url) || isLoopback(portal)) return [];
  return [
    {
      code: 'loopback',
      isNote: true,
      nodeId,
      problem: `Its address, ${url.host}, leads each visitor to their own machine.`,
      change: 'Give it an address that visitors can reach before you publish.',
    },
  ];
}
