// Finds what each file or URL is, and what it holds.
import { existsSync, statSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Aggregation, Federation, FieldInfo, NodeSettings, NodeStatus } from 'crosstally';
import { adviceFor, headerValue } from '../credentials.js';
import { askNode, mostCategories } from '../facets.js';
import { fail, messageOf } from '../failure.js';
import type { JsonObject } from '../json-input.js';
import { isLoopback } from '../loopback.js';
import { isNamedAsIdentifier } from '../names.js';
import { isWebAddress, withNetwork, type ConnectionOptions } from '../network-file.js';
import { addressesFor, dataExtension, type Address, type Ask } from './addresses.js';

/** A source as the operator gave it. */
export interface Given {
  name: string;
  place: URL | string;
}

export interface Source {
  settings: NodeSettings;
  /** Of a file on this machine. */
  path?: string;
  fields: FieldInfo[];
  /** The commonest values of the keywords that are not named as identifiers. */
  facets: Map<string, Aggregation>;
}

function readUrl(text: string): URL {
  if (!URL.canParse(text)) fail(`${text} is not a valid URL.`);
  const url = new URL(text);
  const isSecret = (key: string) => /token|key|secret|passw|sig|auth|credential/i.test(key);
  if (url.username || url.password || [...url.searchParams.keys()].some(isSecret)) {
    fail(
      `The URL on ${url.host} holds a password or token, and network.json is public. ` +
        'Leave it out, and set CROSSTALLY_TOKEN or CROSSTALLY_HEADER_AUTHORIZATION.',
    );
  }
  return url;
}

function readPath(text: string): string {
  const about = statSync(text, { throwIfNoEntry: false });
  if (!about) fail(`There is no file ${text}. A node's URL starts with https:// or http://.`);
  if (!about.isFile()) fail(`${text} is not a file. Name each data file.`);
  return resolve(text);
}

function defaultName(place: URL | string): string {
  const fileName = basename(typeof place === 'string' ? place : place.pathname);
  if (typeof place === 'string' || dataExtension.test(fileName)) {
    return fileName.replace(dataExtension, '') || fileName;
  }
  if (/^([\d.]+|\[.*\]|localhost)$/.test(place.hostname)) {
    return ['', 'graphql'].includes(fileName) ? place.host : fileName;
  }
  const isGeneric = (label: string) => /^(www|api|search|arranger|opensearch|es)$/.test(label);
  return place.hostname.split('.').find((label) => !isGeneric(label)) ?? place.hostname;
}

export function readArguments(texts: string[]): Given[] {
  const names = new Set<string>();
  return texts.map((text) => {
    const [, label, rest = text] = (!existsSync(text) && /^([^=/:]+)=(.+)$/s.exec(text)) || [];
    const place = isWebAddress(rest) ? readUrl(rest) : readPath(rest);
    const wanted = label?.trim() || defaultName(place);
    let name = wanted;
    for (let n = 2; names.has(name.toLowerCase()); n++) name = `${wanted} ${n}`;
    names.add(name.toLowerCase());
    return { name, place };
  });
}

async function describe(federation: Federation, settings: NodeSettings) {
  const [status] = (await federation.query()).nodes;
  if (status?.status !== 'OK') return { status };
  const fields = await federation.fields();
  const wanted = fields
    .filter(({ name, type }) => type === 'keyword' && !isNamedAsIdentifier(name))
    .map(({ name }): [string, object] => [name, { top: mostCategories + 1 }]);
  const { aggregations } = await askNode(federation, status.nodeId, wanted);
  return { status, source: { settings, fields, facets: aggregations } };
}

const tryNode = (settings: NodeSettings, options: ConnectionOptions) =>
  withNetwork({ folder: '.', content: [settings] }, options, (federation) =>
    describe(federation, settings),
  );

const isRefusal = (status?: NodeStatus) =>
  status?.reason === 'unauthorized' || status?.reason === 'forbidden';

const askerWith =
  (authorization: string | undefined, { timeout = 30 }: ConnectionOptions): Ask =>
  (url, body) =>
    fetch(url, {
      method: body ? 'POST' : 'GET',
      headers: {
        'Content-Type': 'application/json',
        ...(authorization && { Authorization: authorization }),
      },
      body: body && JSON.stringify(body),
      redirect: authorization ? 'error' : 'follow',
      signal: AbortSignal.timeout(timeout * 1000),
    })
      .then((response) => response.json() as ReturnType<Ask>)
      .catch(() => undefined);

/** Failures that no other address on the same server would mend. */
const finalReasons = ['unreachable', 'timeout', 'insecure', 'unauthorized', 'forbidden'];

async function findNode(name: string, url: URL, options: SourceOptions): Promise<Source> {
  const failures: NodeStatus[] = [];

  async function search(extra: Address, ask: Ask): Promise<Source | undefined> {
    failures.length = 0;
    for await (const address of addressesFor(url, ask)) {
      const load = address.kind === 'local' ? options.load : undefined;
      const settings = { displayName: name, ...address, ...(load && { load }), ...extra };
      const { status, source } = await tryNode(settings, options);
      if (source) return source;
      if (status) failures.push(status);
      if (finalReasons.includes(status?.reason ?? '')) break;
    }
    return undefined;
  }

  // A token goes only to a node that asks for one, and never over plain http.
  let source = await search({}, askerWith(undefined, options));
  const token = headerValue('Authorization', name);
  if (!source && token && failures.some(isRefusal)) {
    const ask = askerWith(
      url.protocol === 'https:' || isLoopback(url) ? token : undefined,
      options,
    );
    source = await search({ requests: { headers: ['Authorization'] } }, ask);
  }
  return source ?? fail(explain(failures, url));
}

function explain(failures: NodeStatus[], url: URL): string {
  const last = failures.at(-1);
  if (last?.reason === 'wrong_document_type' && !url.hash) {
    return `It does not tell its document type. Add that after a "#", as in ${url.href}#file.`;
  }
  const isFinal = finalReasons.includes(last?.reason ?? '');
  const telling = isFinal ? last : failures[0];
  const cause = telling ? adviceFor(telling) : '';
  if (isFinal || dataExtension.test(url.pathname)) return cause;
  return `${cause} Give an Arranger or Guppy server's /graphql, an OpenSearch index as SERVER/INDEX, or a data file.`;
}

async function readFile(name: string, path: string, options: SourceOptions): Promise<Source> {
  const { load } = options;
  const dataUrl = pathToFileURL(path).href;
  const settings = { displayName: name, kind: 'local', dataUrl, ...(load && { load }) };
  const { status, source } = await tryNode(settings, options);
  if (source) return { ...source, path };
  const errors = status?.errors ?? '';
  return fail(`${errors} Here, settings for reading a file go in --load, as JSON.`);
}

export interface SourceOptions extends ConnectionOptions {
  load?: JsonObject;
}

export function examine({ name, place }: Given, options: SourceOptions): Promise<Source> {
  const found =
    typeof place === 'string' ? readFile(name, place, options) : findNode(name, place, options);
  return found.catch((cause: unknown) => fail(`${String(place)}: ${messageOf(cause)}`, cause));
}
