// When a server on the page's origin answers 401 and asks for a password, the browser opens a dialog
// and holds the reply back, so an expired token is never refreshed. Only a request without cookies
// is safe from that. But a node that knows its members by a cookie would answer it with public
// counts, so cookies are left out only for a node that refuses strangers.
import { initFor, type Fetch, type Outgoing } from './transport.js';

const passwordSchemes = /(?:^|,)\s*(?:basic|digest|ntlm|negotiate)\b/i;

export class PasswordDialogGuard {
  /** By node. */
  readonly #asksForPassword = new Map<number, boolean>();
  readonly #tests = new Map<number, Promise<boolean>>();

  constructor(private readonly fetch: Fetch) {}

  /** The fetch to send this request with. A node's first request is tried as a stranger's first. */
  fetchFor(request: Outgoing): Fetch {
    if (!request.avoidsPasswordDialog) return this.fetch;
    return async (url, init) => {
      const asks = await this.#asks(request);
      return this.fetch(url, asks ? { ...init, credentials: 'omit' } : init);
    };
  }

  async #asks(request: Outgoing): Promise<boolean> {
    const { node } = request;
    // Another request's test may settle it. If that fails, this one makes its own.
    if (this.#tests.has(node)) await this.#tests.get(node)?.catch(() => undefined);
    const known = this.#asksForPassword.get(node);
    if (known !== undefined) return known;
    const test = this.#test(request);
    this.#tests.set(node, test);
    return test;
  }

  async #test(request: Outgoing): Promise<boolean> {
    const { status, headers, body } = await this.fetch(request.url, {
      ...initFor({ ...request, secrets: undefined }),
      credentials: 'omit',
      redirect: 'manual',
    });
    void body?.cancel().catch(() => undefined);
    const asks = status === 401 && passwordSchemes.test(headers.get('WWW-Authenticate') ?? '');
    if (status < 500) this.#asksForPassword.set(request.node, asks);
    return asks;
  }
}
