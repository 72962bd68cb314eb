// An OpenID Connect provider for the demonstration, on loopback. Anyone may sign in to it.
import { generateKeyPair, randomUUID } from 'node:crypto';
import { promisify } from 'node:util';
import Provider from 'oidc-provider';
import { listen } from '../../tests/support/loopback.mjs';

const clientId = 'portal';
const scope = 'openid profile';
const hour = 3600;
const lasting = ['AccessToken', 'Grant', 'IdToken', 'Interaction', 'RefreshToken', 'Session'];

/** Keeps the provider's state in memory. Its own such store warns against itself at each start. */
function createAdapter() {
  const items = new Map();
  const forget = (keep) => items.forEach((item, id) => keep(item) || items.delete(id));
  return (model) => ({
    upsert: async (id, item) => void items.set(`${model} ${id}`, item),
    find: async (id) => items.get(`${model} ${id}`),
    findByUid: async (uid) => [...items.values()].find((i) => i.kind === model && i.uid === uid),
    consume: async (id) => void (items.get(`${model} ${id}`).consumed = Date.now() / 1000),
    destroy: async (id) => void items.delete(`${model} ${id}`),
    revokeByGrantId: async (grantId) => forget((item) => item.grantId !== grantId),
  });
}

const page = (portalUrl, title, body) => `<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>${title}</title><link rel="icon" href="${portalUrl}icon.svg">
<link rel="stylesheet" href="${portalUrl}assets/style.css">
<main class="halt"><h1>${title}</h1>${body}</main></html>`;

const signInForm = `<p>This stands in for a consortium's identity provider, and asks for no password.
Once you are signed in, the South node also counts its military reports.</p>
<form method="post"><button class="primary" autofocus>Continue as the demo user</button></form>`;

const signOutButton = `<button class="primary" form="op.logoutForm" name="logout" value="yes"
autofocus>Sign out</button>`;

// The key is generated as a JWK, because exporting a fresh key object can deadlock Node.
const { privateKey } = await promisify(generateKeyPair)('rsa', {
  modulusLength: 2048,
  publicKeyEncoding: { format: 'jwk' },
  privateKeyEncoding: { format: 'jwk' },
});

function configuration(portalUrl) {
  return {
    adapter: createAdapter(),
    clients: [
      {
        client_id: clientId,
        token_endpoint_auth_method: 'none',
        grant_types: ['authorization_code', 'refresh_token'],
        redirect_uris: [portalUrl],
        post_logout_redirect_uris: [portalUrl],
      },
    ],
    pkce: { required: () => true },
    claims: { openid: ['sub'], profile: ['name'] },
    conformIdTokenClaims: false,
    jwks: { keys: [privateKey] },
    cookies: { keys: [randomUUID()], long: { sameSite: 'lax' } },
    ttl: Object.fromEntries(lasting.map((model) => [model, hour])),
    issueRefreshToken: () => true,
    clientBasedCORS: (_, origin) => origin === new URL(portalUrl).origin,
    findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, name: 'Demo user' }) }),
    renderError: (context, details) => void (context.body = details),
    features: {
      devInteractions: { enabled: false },
      rpInitiatedLogout: {
        logoutSource(context, form) {
          context.body = page(portalUrl, 'Demonstration sign-out', form + signOutButton);
        },
      },
    },
  };
}

export async function startProvider(portalUrl) {
  async function interact(request, response) {
    if (request.method !== 'POST') {
      response.writeHead(200, { 'Content-Type': 'text/html' });
      return response.end(page(portalUrl, 'Demonstration sign-in', signInForm));
    }
    const accountId = 'demo';
    const grant = new provider.Grant({ accountId, clientId });
    grant.addOIDCScope(scope);
    const result = { login: { accountId }, consent: { grantId: await grant.save() } };
    await provider.interactionFinished(request, response, result);
  }

  const server = await listen((request, response) => {
    if (!request.url.startsWith('/interaction/')) return void respond(request, response);
    interact(request, response).catch(() => response.writeHead(400).end('This sign-in expired.'));
  });
  const provider = new Provider(server.origin, configuration(portalUrl));
  const respond = provider.callback();
  const tokenIn = (header) => provider.AccessToken.find(header.replace(/^Bearer /, ''));

  return {
    signIn: { authority: server.origin, clientId, scope },
    /** Whether an Authorization header holds a live access token. */
    accepts: async (header) => Boolean(await tokenIn(header)),
    stop: server.stop,
  };
}
