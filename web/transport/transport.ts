// The requests that the engine hands to JavaScript. live/host.hpp explains the channels and faults.

export interface Outgoing {
  channel: 'xhr' | 'fetch' | 'reach' | 'external';
  node: number;
  /** Changes with the credentials. */
  session: number;
  url: string;
  body: string;
  secrets?: Record<string, string>;
  cookies: boolean;
  avoidsPasswordDialog: boolean;
  controller: AbortController;
}

export interface Incoming {
  fault?: 'noReply' | 'cut' | 'tooLarge' | 'redirect' | 'thrown';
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

/**
 * A request with secrets follows no redirect. A browser would pass some headers to another origin,
 * and drop `Authorization` for good, even if the next redirect leads back to the node.
 */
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
    : { ...(channel === 'xhr' && { Accept: 'application/json' }), ...secrets },
  body: body || undefined,
  cache: body ? undefined : 'no-store',
  credentials: cookies ? 'include' : 'same-origin',
  redirect: secrets ? 'manual' : 'follow',
  signal: controller.signal,
});

/** Whether the response is a redirect that was not followed. Its body is then dropped. */
export function isRefusedRedirect(response: Response, { secrets }: Outgoing): boolean {
  const { type, status } = response;
  const isRedirect = type === 'opaqueredirect' || (status >= 300 && status < 400);
  if (!secrets || !isRedirect) return false;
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
  let fault: Incoming['fault'] = 'noReply';
  try {
    if (request.channel === 'reach') {
      await fetch(request.url, { ...reachInit, signal: request.controller.signal });
      return {};
    }
    const response = await fetch(request.url, initFor(request));
    if (isRefusedRedirect(response, request)) return { fault: 'redirect' };

    // The body is read in chunks so that one without end can be cut off.
    fault = 'cut';
    const reader = response.body?.getReader();
    const chunks: Uint8Array[] = [];
    for (let size = 0; reader;) {
      const { value } = await reader.read();
      if (!value) break;
      if ((size += value.length) > limit) {
        void reader.cancel().catch(() => undefined);
        return { fault: 'tooLarge' };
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
