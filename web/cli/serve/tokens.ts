// Checks bearer tokens against the keys of an OpenID provider.
import { createRemoteJWKSet, errors, jwtVerify } from 'jose';
import { fail, failWith, messageOf } from '../failure.js';
import { isObject } from '../json-input.js';
import { isLoopback } from '../loopback.js';
import { tell } from '../output/terminal.js';
import { Refusal } from './handler.js';

const timeoutMs = 10_000;
const clockToleranceSeconds = 30;

function safeAddress(text: unknown, what: string): URL {
  const url = typeof text === 'string' && URL.canParse(text) ? new URL(text) : undefined;
  if (url && (url.protocol === 'https:' || (url.protocol === 'http:' && isLoopback(url))))
    return url;
  return fail(`${what} must be an https address, or the keys could be forged on their way.`);
}

async function keysAddress(issuer: string): Promise<URL> {
  safeAddress(issuer, '--issuer');
  const address = `${issuer.replace(/\/$/, '')}/.well-known/openid-configuration`;
  const settings: unknown = await fetch(address, {
    redirect: 'error',
    signal: AbortSignal.timeout(timeoutMs),
  })
    .then((reply) => (reply.ok ? reply.json() : fail(`HTTP ${reply.status}`)))
    .catch(failWith(`Cannot read the provider's settings at ${address}`));
  if (!isObject(settings)) return fail(`${address} holds no settings of an OpenID provider.`);
  if (settings.issuer !== issuer) {
    fail(`The provider calls itself ${JSON.stringify(settings.issuer)}. Give that as --issuer.`);
  }
  return safeAddress(settings.jwks_uri, "The provider's jwks_uri");
}

/** jose reports a key set that it could not fetch by its general error, or by that of `fetch`. */
const isProviderFault = (cause: unknown) =>
  !(cause instanceof errors.JOSEError) ||
  [errors.JOSEError.code, errors.JWKSTimeout.code, errors.JWKSInvalid.code].includes(cause.code);

/** Gives a function that says whether an Authorization header holds a good token. */
export async function createTokenCheck(issuer: string, audience: string) {
  const keys = createRemoteJWKSet(await keysAddress(issuer), { timeoutDuration: timeoutMs });
  const rules = {
    issuer,
    audience,
    requiredClaims: ['exp'],
    clockTolerance: clockToleranceSeconds,
  };
  return async (authorization = ''): Promise<boolean> => {
    const token = /^Bearer +(\S+)$/i.exec(authorization)?.[1];
    if (token === undefined) return false;
    try {
      await jwtVerify(token, keys, rules);
      return true;
    } catch (cause) {
      if (!isProviderFault(cause)) return false;
      tell(`crosstally: Cannot read the provider's keys: ${messageOf(cause)}`);
      throw new Refusal(503, 'The node cannot check tokens just now.');
    }
  };
}
