// The requests that the engine hands to JavaScript. The numbers mirror live/host.hpp.

export const Channel = { own: 0, fetch: 1, reach: 2, external: 3, uncached: 4 } as const;
export const Fault = { none: 0, noReply: 1, cut: 2, tooLarge: 3, redirect: 4, thrown: 5 } as const;

export interface Outgoing {
  channel: number;
  node: number;
  /** Changes with the credentials. */
  session: number;
  url: string;
  body: string;
  secrets: Record<string, string> | undefined;
  cookies: boolean;
  controller: AbortController;
}

export interface Incoming {
  fault?: number;
  status?: number;
  chunks?: Uint8Array[];
  retryAfterMs?: number;
}

/** Takes a reply at once, so its chunks may be views that do not last. */
export type Land = (incoming: Incoming) => void;

/** Carries a transport's failure through code that can only throw. */
export class Undelivered extends Error {
  constructor(readonly incoming: Incoming) {
    super();
  }
}

export type Fetch = (url: string, init: RequestInit) => Promise<Response>;

/** Reads a Retry-After header, which is seconds or a date. */
export function retryAfterMs(header: string | null | undefined): number {
  if (!header) return 0;
  const wait = /^\s*[\d.]+\s*$/.test(header)
    ? Number(header) * 1000
    : Date.parse(header) - Date.now();
  return wait > 0 ? wait : 0;
}

/** Browsers strip `Authorization` on the way to another origin, so a reply from there is a stranger's. */
export const leftOrigin = (asked: string, answered: string): boolean =>
  !!answered && new URL(answered).origin !== new URL(asked).origin;

const mayFollow = (channel: number) => channel === Channel.own || channel === Channel.uncached;

/** A request with credentials does not follow redirects, unless the engine knows that to be safe. */
export const initFor = ({
  channel,
  body,
  secrets,
  cookies,
  controller,
}: Outgoing): RequestInit => ({
  method: body ? 'POST' : 'GET',
  headers: body
    ? { Accept: 'application/json', 'Content-Type': 'application/json', ...secrets }
    : { ...(channel === Channel.own && { Accept: 'application/json' }), ...secrets },
  body: body || undefined,
  cache: body ? undefined : 'no-store',
  credentials: cookies ? 'include' : 'same-origin',
  redirect: secrets && !mayFollow(channel) ? 'manual' : 'follow',
  signal: controller.signal,
});

/** Whether the response is a redirect that was not followed, or ended elsewhere. Its body is then dropped. */
export function isRefusedRedirect(
  response: Response,
  { channel, secrets, url }: Outgoing,
): boolean {
  if (!secrets) return false;
  const { type, status } = response;
  const isRedirect = type === 'opaqueredirect' || (status >= 300 && status < 400);
  if (!isRedirect && !(mayFollow(channel) && leftOrigin(url, response.url))) return false;
  void response.body?.cancel().catch(() => undefined);
  return true;
}

const reachInit = {
  method: 'HEAD',
  mode: 'no-cors',
  credentials: 'omit',
  cache: 'no-store',
} as const;

export async function sendByFetch(
  fetch: Fetch,
  request: Outgoing,
  limit: number,
): Promise<Incoming> {
  let fault: number = Fault.noReply;
  try {
    if (request.channel === Channel.reach) {
      await fetch(request.url, { ...reachInit, signal: request.controller.signal });
      return {};
    }
    const response = await fetch(request.url, initFor(request));
    if (isRefusedRedirect(response, request)) return { fault: Fault.redirect };

    // The body is read in chunks so that one without end can be cut off.
    fault = Fault.cut;
    const reader = response.body?.getReader();
    const chunks: Uint8Array[] = [];
    for (let size = 0; reader;) {
      const { value } = await reader.read();
      if (!value) break;
      if ((size += value.length) > limit) {
        void reader.cancel().catch(() => undefined);
        return { fault: Fault.tooLarge };
      }
      chunks.push(value);
    }
    const { status } = response;
    const wait = status < 300 ? 0 : retryAfterMs(response.headers.get('Retry-After'));
    return { status, chunks, retryAfterMs: wait };
  } catch {
    return { fault };
  }
}
