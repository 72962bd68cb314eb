// Sign-in by OpenID Connect: the authorization code flow with PKCE.
import { signal, type ReadonlySignal } from '@preact/signals';
import type { HeadersOption } from 'crosstally';
import { ErrorResponse, UserManager, type User } from 'oidc-client-ts';
import type { Settings } from './configuration.js';
import { messageOf } from './words/text.js';

export interface Account {
  user: ReadonlySignal<{ id: string; name: string } | undefined>;
  /** The provider has been asked, and the page has not left for it yet. */
  isBusy: ReadonlySignal<boolean>;
  /** Why the last attempt failed, or the session ended. */
  problem: ReadonlySignal<string | undefined>;
  headers: HeadersOption;
  /** The token's scopes. */
  permissions: () => Promise<string[]>;
  signIn: () => void;
  signOut: () => void;
}

const describe = ({ profile }: User) => ({
  id: profile.sub,
  name: profile.name ?? profile.preferred_username ?? profile.email ?? profile.sub,
});

/** Finishes a sign-in or sign-out that has come back here, and restores the search before it. */
async function finishRedirect(manager: UserManager): Promise<void> {
  const { href } = location;
  const answer = new URLSearchParams(location.search);
  if (!answer.has('state')) return;
  const isSignIn = answer.has('code') || answer.has('error');
  let search: unknown;
  try {
    search = isSignIn
      ? (await manager.signinCallback(href))?.state
      : (await manager.signoutRedirectCallback(href)).userState;
  } catch (error) {
    search = (error as { state?: unknown }).state;
    // Back can replay a sign-out's answer. The user is signed out either way.
    if (isSignIn) throw error;
  } finally {
    const url = new URL(href);
    url.search = typeof search === 'string' ? search : '';
    history.replaceState(null, '', url);
  }
}

/**
 * Back can restore a page whole, with the name, counts and records of a user who has signed out
 * since. So the page is emptied before the browser stores it, and loaded afresh if it is restored.
 */
function reloadWhenRestored(): void {
  addEventListener('pagehide', ({ persisted }) => persisted && document.body.replaceChildren());
  addEventListener('pageshow', ({ persisted }) => persisted && location.reload());
}

/** The provider's own "no". A lost connection or a fault on its side may pass. */
const isRefusal = (cause: unknown) =>
  cause instanceof ErrorResponse &&
  !['server_error', 'temporarily_unavailable'].includes(cause.error ?? '');

export async function openAccount(settings: NonNullable<Settings['signIn']>): Promise<Account> {
  reloadWhenRestored();
  const home = new URL('.', location.href).href;
  const manager = new UserManager({
    authority: settings.authority,
    client_id: settings.clientId,
    scope: settings.scope,
    redirect_uri: home,
    post_logout_redirect_uri: home,
    requestTimeoutInSeconds: 15,
    // Only `renew` below renews. A timer beside it could spend the same refresh token twice.
    automaticSilentRenew: false,
  });
  const problem = signal<string>();
  const report = (what: string) => (cause: unknown) => {
    problem.value = `${what} failed: ${messageOf(cause)}`;
  };

  await finishRedirect(manager).catch(report('Sign-in'));
  // A silent renewal comes back in a hidden frame, whose page has nothing more to do.
  if (window.frameElement?.checkVisibility({ visibilityProperty: true }) === false) {
    await new Promise(() => undefined);
  }

  const stored = await manager.getUser();
  const user = signal(stored ? describe(stored) : undefined);
  manager.events.addUserLoaded((loaded) => {
    user.value = describe(loaded);
  });
  manager.events.addUserUnloaded(() => {
    user.value = undefined;
  });

  // Every node may ask at once, and a refresh token can be good for one use.
  let renewal: Promise<User | null> | undefined;
  const renew = () =>
    (renewal ??= manager
      .signinSilent()
      .catch(async (cause: unknown) => {
        if (!isRefusal(cause)) throw new Error('Your sign-in could not be renewed.', { cause });
        problem.value = 'Your session has ended, so these are the public counts. Sign in again.';
        await manager.removeUser();
        return null;
      })
      .finally(() => (renewal = undefined)));

  async function signOut() {
    const endpoint = await manager.metadataService.getEndSessionEndpoint().catch(() => undefined);
    await (endpoint ? manager.signoutRedirect({ state: location.search }) : manager.removeUser());
  }

  const isBusy = signal(false);
  const attempt = (what: string, action: () => Promise<void>) => () => {
    if (isBusy.value) return;
    isBusy.value = true;
    problem.value = undefined;
    void action()
      .catch(report(what))
      .finally(() => (isBusy.value = false));
  };

  return {
    user,
    isBusy,
    problem,
    async headers(_, { refresh }) {
      let current = await manager.getUser();
      if (current && (refresh || current.expired)) current = await renew();
      return current ? { Authorization: `Bearer ${current.access_token}` } : {};
    },
    permissions: async () => (await manager.getUser())?.scopes ?? [],
    signIn: attempt('Sign-in', () => manager.signinRedirect({ state: location.search })),
    signOut: attempt('Sign-out', signOut),
  };
}
