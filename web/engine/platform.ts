// What the engine needs to know about where it runs.
import type { Page } from './bridge.js';
import { decode } from './text.js';
import { retryAfterMs } from '../transport/transport.js';

// Node has none of these.
const scope = globalThis as Partial<
  Pick<typeof globalThis, 'location' | 'document' | 'navigator' | 'XMLHttpRequest'>
>;

export const pageOrigin = (): string | undefined => scope.location?.origin;
export const hasXhr = (): boolean => !!scope.XMLHttpRequest && !!scope.location;
/** Firefox and Safari keep cookies from other sites by default. No API tells a page so. */
export const withholdsCookies = (): boolean =>
  !!scope.location && !scope.navigator?.userAgent.includes('Chrome/');

export const platform: Pick<Page, 'parseUrl' | 'canLimitXhr' | 'retryAfter'> = {
  parseUrl(bytes) {
    const text = decode(bytes);
    const base = scope.document?.baseURI ?? scope.location?.href;
    if (!URL.canParse(text, base)) return undefined;
    const { href, origin, hostname, username, password } = new URL(text, base);
    return JSON.stringify({ href, origin, host: hostname, userinfo: username + password });
  },
  // Firefox's XHR counts a reply before it is unpacked, and tells no progress while data waits.
  canLimitXhr: () => !scope.navigator?.userAgent.includes('Gecko/'),
  // Asking by name for a header that CORS hides would log an error.
  retryAfter: (xhr) => retryAfterMs(/^retry-after:(.*)$/im.exec(xhr.getAllResponseHeaders())?.[1]),
};
