// Reads network.json, and opens it as the portal beside it would.
import { existsSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { createFederation } from 'crosstally';
import type { Federation, FederationOptions, Network, NodeSettings } from 'crosstally';
import { headersFromEnvironment } from './credentials.js';
import { fail, messageOf } from './failure.js';
import { isObject, parseJson, readText } from './json-input.js';

export interface NetworkSource {
  folder: string;
  /** As it is written. The engine has yet to check it. */
  content: unknown;
}

export interface ConnectionOptions extends Pick<FederationOptions, 'fetch' | 'cache'> {
  /** The portal's address, which relative node URLs start from. */
  origin?: URL;
  /** In seconds. */
  timeout?: number;
  permissions?: string[];
}

export async function readNetworkFile(given: string): Promise<NetworkSource> {
  if (isWebAddress(given)) fail('Give a network.json on this machine: download that one first.');
  const isFolder = statSync(given, { throwIfNoEntry: false })?.isDirectory();
  const path = isFolder ? join(given, 'network.json') : given;
  const text = await readText(path);
  const content = parseJson(text, path);
  if (typeof content !== 'object' || content === null) fail(`${path} must hold an object.`);

  // Only the text shows a key that is written twice. Other complaints wait until the addresses
  // have been made absolute.
  const complaint = await complaintAbout(text);
  if (complaint && complaint !== (await complaintAbout(content))) fail(complaint);
  return { folder: dirname(resolve(path)), content };
}

const complaintAbout = (network: unknown) =>
  createFederation({ network: network as Network }).then(
    (federation) => federation.close(),
    messageOf,
  );

export const isWebAddress = (text: string): boolean => /^https?:\/\//i.test(text);

/** The part that lists the nodes, in whichever of its forms the file is written. */
export function networkOf(content: unknown): Network {
  const inner = isObject(content) && 'network' in content ? content.network : content;
  if (Array.isArray(inner)) return { remoteNodes: inner as NodeSettings[] };
  return isObject(inner) ? inner : {};
}

export function nodesOf(content: unknown): NodeSettings[] {
  const { remoteNodes, localNode } = networkOf(content);
  return [remoteNodes, localNode].flat().filter((node): node is NodeSettings => isObject(node));
}

export const idOf = (node: NodeSettings): string => node.nodeId ?? node.displayName;

/** The headers that each node may be sent, by its id. A file on this machine gets none. */
export function listedHeaders({ content, folder }: NetworkSource): Map<string, string[]> {
  const common = networkOf(content).remoteRequests?.headers;
  return new Map(
    nodesOf(content).map((node) => {
      const names = dataPathOf(node, folder) ? [] : (node.requests?.headers ?? common);
      return [idOf(node), Array.isArray(names) ? names.map(String) : []];
    }),
  );
}

/** The file on this machine that a `dataUrl` names, if it names one. */
export function dataPathOf({ dataUrl }: NodeSettings, folder: string): string | undefined {
  if (typeof dataUrl !== 'string' || dataUrl === '') return undefined;
  if (/^file:/i.test(dataUrl)) return fileURLToPath(dataUrl);
  if (/^[a-z][a-z\d+.-]+:/i.test(dataUrl)) return undefined;
  // A browser reads it as a URL, with escapes, and "/" as the top of the site.
  const url =
    URL.canParse(dataUrl, 'file:') && new URL(`./${dataUrl}`, pathToFileURL(`${folder}/`));
  const asServed = url && !/%(?![\da-f]{2})/i.test(url.pathname) && fileURLToPath(url);
  return asServed && existsSync(asServed) ? asServed : resolve(folder, dataUrl);
}

function makeAbsolute(node: NodeSettings, folder: string, origin: URL | undefined): void {
  const path = dataPathOf(node, folder);
  if (path) node.dataUrl = pathToFileURL(path).href;
  for (const key of ['url', 'graphqlUrl', 'portalUrl'] as const) {
    const address: unknown = node[key];
    if (typeof address !== 'string' || !/^[./]/.test(address)) continue;
    if (origin) node[key] = new URL(address, origin).href;
    else if (key === 'portalUrl') delete node.portalUrl;
    else fail(`The ${key} of ${node.displayName} is relative to the portal: add --origin URL.`);
  }
}

function openNetwork(
  file: NetworkSource,
  { origin, timeout, permissions, fetch, cache }: ConnectionOptions,
): Promise<Federation> {
  const network = structuredClone(file.content);
  for (const node of nodesOf(network)) makeAbsolute(node, file.folder, origin);
  return createFederation({
    network: network as Network,
    headers: headersFromEnvironment(listedHeaders(file)),
    timeoutMs: timeout && timeout * 1000,
    permissions,
    fetch,
    cache,
  });
}

/** Opens the network for the length of `use`. */
export async function withNetwork<Result>(
  file: NetworkSource,
  options: ConnectionOptions,
  use: (federation: Federation) => Promise<Result>,
): Promise<Result> {
  const federation = await openNetwork(file, options);
  try {
    return await use(federation);
  } finally {
    federation.close();
  }
}
