// The requests that the engine hands to JavaScript. The numbers mirror live/host.hpp.

export const Channel = { fetch: 1, reach: 2, external: 3 } as const;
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
  signal: AbortSignal;
}

export interface Incoming {
  fault?: number;
  status?: number;
  chunks?: Uint8Array[];
  retryAfterMs?: number;
}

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

/** Undefined when a request with credentials is redirected: only fetch can refuse to follow. */
export async function fetchGuarded(
  fetch: Fetch,
  { url, body, secrets, cookies, signal }: Outgoing,
  init?: RequestInit,
): Promise<Response | undefined> {
  const response = await fetch(url, {
    method: body ? 'POST' : 'GET',
    headers: body
      ? { Accept: 'application/json', 'Content-Type': 'application/json', ...secrets }
      : { ...secrets },
    body: body || undefined,
    credentials: cookies ? 'include' : 'same-origin',
    redirect: secrets ? 'manual' : 'follow',
    signal,
    ...init,
  });
  const { type, status } = response;
  if (type !== 'opaqueredirect' && !(secrets && status >= 300 && status < 400)) return response;
  void response.body?.cancel().catch(() => undefined);
  return undefined;
}

async function readBody(response: Response, limit: number): Promise<Incoming> {
  const chunks: Uint8Array[] = [];
  const reader = response.body?.getReader();
  let size = 0;
  while (reader) {
    const { done, value } = await reader.read();
    if (done) break;
    if ((size += value.length) > limit) {
      void reader.cancel().catch(() => undefined);
      return { fault: Fault.tooLarge };
    }
    chunks.push(value);
  }
  const wait = response.ok ? 0 : retryAfterMs(response.headers.get('Retry-After'));
  return { status: response.status, chunks, retryAfterMs: wait };
}

export async function sendByFetch(
  fetch: Fetch,
  request: Outgoing,
  limit: number,
): Promise<Incoming> {
  let fault: number = Fault.noReply;
  try {
    if (request.channel === Channel.reach) {
      const { url, signal } = request;
      await fetch(url, {
        method: 'HEAD',
        mode: 'no-cors',
        credentials: 'omit',
        cache: 'no-store',
        signal,
      });
      return {};
    }
    const response = await fetchGuarded(
      fetch,
      request,
      request.body ? undefined : { cache: 'no-store' },
    );
    if (!response) return { fault: Fault.redirect };
    fault = Fault.cut;
    return await readBody(response, limit);
  } catch {
    return { fault };
  }
}
