// Local nodes whose records come from the `dataUrl` in network.json.
import { CrosstallyError } from '../client/errors.js';
import { pageOrigin } from '../engine/platform.js';
import type { Domain, LocalIndex } from '../local.js';
import type { LocalNode, NodeSettings } from '../types/network.js';
import type { Answer, Answers, Plan } from '../types/plan.js';
import { readLocalFile } from './local-file.js';
import type { TextAnswerer } from './plan-text.js';
import { initFor, isRefusedRedirect, Undelivered, type Fetch, type Outgoing } from './transport.js';

const mostDoubtsNamed = 3;

/** Nobody sees this load's report, so what may make its counts wrong goes with every answer. */
function withDoubts(index: LocalIndex, doubts: string[]): LocalIndex {
  const partial = [
    'The data file may have been misread.',
    ...doubts.slice(0, mostDoubtsNamed),
    'Correct the file, or set acceptDoubts on the node.',
  ].join(' ');
  const doubted = (json: Answers) => {
    const text = new TextDecoder().decode(json as Uint8Array);
    const { answers } = JSON.parse(text) as { answers: Answer[] };
    return { answers: answers.map((answer) => ({ ...answer, partial })) };
  };
  const answer = (plan: Plan) => doubted(index.answer(plan));
  const { fromText } = Reflect.get(index, 'answer') as unknown as TextAnswerer;
  answer.fromText = (plan: string, signal: AbortSignal) => fromText(plan, signal).then(doubted);
  return { ...index, answer };
}

/** The engine checks the rest of `load`, but only the platform knows the encodings. */
export function checkEncoding({ displayName, load }: NodeSettings): void {
  if (!load?.encoding) return;
  try {
    new TextDecoder(load.encoding);
  } catch {
    throw new CrosstallyError(
      'invalid_config',
      `The load.encoding of "${displayName}" is not known. Use a name such as "windows-1252".`,
    );
  }
}

/** A node's `fields` take the place of discovery, so the index must give them the same types. */
function domainOf({ domain, fields }: NodeSettings): Domain {
  const given = domain as Domain | undefined;
  return { ...given, fields: { ...fields, ...given?.fields } };
}

export class DataFiles {
  /** By node. A file belongs to the session, and so to the user, that it was fetched for. */
  readonly #loaded = new Map<number, { session: number; index: LocalIndex; isDoubted: boolean }>();

  constructor(private readonly fetch: Fetch) {}

  async indexFor(node: NodeSettings, request: Outgoing): Promise<LocalNode> {
    const held = this.#loaded.get(request.node);
    if (held?.session === request.session) return held.index;

    const [file, { createLocalIndex }] = await Promise.all([
      this.#read(String(node.dataUrl), request),
      import('../local.js'),
    ]);
    let index = await createLocalIndex({ domain: domainOf(node) });
    const { signal } = request.controller;
    let isDoubted = false;
    try {
      const { doubts } = await index.load(file, { ...node.load, signal });
      signal.throwIfAborted();
      if (doubts && node.acceptDoubts !== true) {
        index = withDoubts(index, doubts);
        isDoubted = true;
      }
    } catch (cause) {
      index.close();
      throw cause;
    }
    this.#loaded.get(request.node)?.index.close();
    this.#loaded.set(request.node, { session: request.session, index, isDoubted });
    return index;
  }

  /** A file that may have been misread is read again when next needed: it may have been corrected. */
  dropIfDoubted(node: number): boolean {
    const held = this.#loaded.get(node);
    if (!held?.isDoubted) return false;
    this.#loaded.delete(node);
    held.index.close();
    return true;
  }

  close(): void {
    for (const { index } of this.#loaded.values()) index.close();
    this.#loaded.clear();
  }

  #read(place: string, request: Outgoing): Promise<Blob> {
    if (pageOrigin() !== undefined || /^\s*https?:\/\//i.test(place)) {
      return this.#download(place, request);
    }
    return readLocalFile(place.startsWith('file:') ? new URL(place) : place, 'The dataUrl');
  }

  async #download(url: string, request: Outgoing): Promise<Blob> {
    // A signed address has its secret in the query.
    const address = (request.url || url).replace(/[?#].*/s, '');
    const response = await this.fetch(url, {
      ...initFor({ ...request, body: '' }),
      credentials: request.cookies ? 'include' : 'omit',
      cache: request.secrets ? 'no-store' : 'no-cache',
    }).catch(() => {
      throw new Undelivered({ fault: 'noReply' });
    });
    if (isRefusedRedirect(response, request)) throw new Undelivered({ fault: 'redirect' });
    if (!response.ok) {
      const { status } = response;
      throw Object.assign(new Error(`No file was given for the dataUrl ${address}`), { status });
    }
    // A static host answers an unknown path with its front page, which would load as one column.
    if (response.headers.get('Content-Type')?.startsWith('text/html')) {
      throw new Error(`The dataUrl ${address} leads to an HTML page, not to a data file.`);
    }
    return response.blob().catch(() => {
      throw new Undelivered({ fault: 'cut' });
    });
  }
}
