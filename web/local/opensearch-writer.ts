import { CrosstallyError } from '../client/errors.js';
import { createQueue, Engine, type Destination, type LateRefusal } from './engine.js';
import { feedable } from './events.js';
import type { Domain, Feedable } from './types.js';

/** `HeadersInit`, which Node's types do not name. */
type HeaderList = NonNullable<RequestInit['headers']>;

export interface OpenSearchWriterOptions {
  /** Its `index` names the index to write, which is created if need be. */
  domain: Domain & { index: string };
  /** Of the cluster. */
  url: string | URL;
  headers?: HeaderList | (() => HeaderList | Promise<HeaderList>);
  fetch?: typeof fetch;
  /** For each request. By default five minutes, since one may update many records. */
  timeoutMs?: number;
}

/** After a rejected `load` or `apply`, part may be written. Repeating the call is safe. */
export type OpenSearchWriter = Feedable;

interface EngineRequest {
  method: string;
  path: string;
  body: string;
  isLines: boolean;
}

async function exchange(request: EngineRequest, options: OpenSearchWriterOptions) {
  const { url, headers: given, fetch: send = fetch, timeoutMs = 300_000 } = options;
  const headers = new Headers(typeof given === 'function' ? await given() : given);
  headers.set('Content-Type', request.isLines ? 'application/x-ndjson' : 'application/json');
  const signal = AbortSignal.timeout(timeoutMs);
  try {
    const response = await send(String(url).replace(/\/+$/, '') + request.path, {
      method: request.method,
      body: request.body || null,
      headers,
      signal,
      // A redirect would carry the credentials and the data elsewhere.
      redirect: 'error',
    });
    return { status: response.status, text: await response.text() };
  } catch (cause) {
    throw signal.aborted
      ? new CrosstallyError('write_failed', `OpenSearch did not answer in ${String(timeoutMs)} ms.`)
      : new CrosstallyError('write_failed', 'OpenSearch could not be reached, or redirected.', {
          cause,
        });
  }
}

/** Writes the same files and events as a local index takes to an OpenSearch index. */
export async function createOpenSearchWriter(
  options: OpenSearchWriterOptions,
): Promise<OpenSearchWriter> {
  const { domain, url } = options as Partial<OpenSearchWriterOptions>;
  if (!url || !domain?.index || domain.id === false) {
    throw new CrosstallyError(
      'invalid_config',
      'A writer needs a url, and a domain with an index whose records have ids.',
    );
  }
  const { default: embedded } = await import('crosstally-modules/writer.js');
  const engine = await Engine.start(embedded);
  engine.call('openWriter', JSON.stringify(domain));

  async function sendAll(): Promise<LateRefusal[]> {
    try {
      for (let request; (request = engine.call('nextRequest'));) {
        const { status, text } = await exchange(request as EngineRequest, options);
        engine.call('receive', text, status);
      }
      return engine.call('takeUnordered') as LateRefusal[];
    } finally {
      if (!engine.isClosed) engine.call('dropWaiting');
    }
  }

  // One change at a time, so that a failure drops nothing of another caller's.
  const inTurn = createQueue();
  const commit: Destination['commit'] = (change, onRefusal) =>
    inTurn(async () => {
      change();
      for (const refusal of await sendAll()) onRefusal?.(refusal);
    });

  await sendAll();
  return feedable({ engine, commit }, { name: domain.index });
}
