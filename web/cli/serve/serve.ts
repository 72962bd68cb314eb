// `crosstally serve`: a private file's counts, as an Arranger node.
import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import { isIPv6, type AddressInfo } from 'node:net';
import { fail, failWith, Status } from '../failure.js';
import { readObjectOption } from '../json-input.js';
import { isLoopback } from '../loopback.js';
import { print, tell } from '../output/terminal.js';
import type { ServeOptions } from './command.js';
import { createHandler } from './handler.js';
import type { ServedNode } from './node.js';
import { ServedFile } from './served-file.js';
import { createTokenCheck } from './tokens.js';

const slowestRequestMs = 30_000;
const longestStopMs = 5_000;

const listed = (names: string[]) => names.map((name) => `"${name}"`).join(', ');

function describeMasking({ rules: { records, below, roundTo } }: ServedNode): string {
  if (records) return 'It gives its records and exact counts.';
  const hidden = below > 1 ? `hides counts under ${below}` : 'hides no count';
  return `It gives counts only, ${hidden}, and ${roundTo > 1 ? `rounds to ${roundTo}` : 'rounds none'}.`;
}

/** What the operator should check about one version of the file. */
function describeData({ rules, counter: { offer, loaded } }: ServedNode): string[] {
  const identifiers = offer.fields.filter((field) => field.isIdentifier).map(({ name }) => name);
  const people = offer.person
    ? `People are told apart by "${offer.person}". If that is wrong, give --person.`
    : 'Each row counts as one person. If a person may have several, give --person.';
  return [
    `Loaded ${loaded.rows} rows, with the fields ${listed(offer.fields.map(({ name }) => name))}.`,
    ...(rules.below > 1 ? [people] : []),
    ...(identifiers.length > 0 ? [`No filter may name a value of ${listed(identifiers)}.`] : []),
    ...(offer.rareFields.length > 0
      ? [`Not offered, as too few people have a value: ${listed(offer.rareFields)}.`]
      : []),
    ...loaded.warnings,
  ];
}

async function tokenCheckOf({ issuer, audience }: ServeOptions) {
  if (issuer !== undefined && audience) return createTokenCheck(issuer, audience);
  if (issuer === undefined && audience === undefined) return undefined;
  return fail('Give --issuer and --audience together.');
}

async function listen(server: Server, { host, port }: ServeOptions): Promise<URL> {
  await once(server.listen(port, host), 'listening').catch(
    failWith(`Cannot listen on ${host}, port ${port}`),
  );
  const bound = server.address() as AddressInfo;
  const name = isIPv6(bound.address) ? `[${bound.address}]` : bound.address;
  return new URL(`http://${name}:${bound.port}/graphql`);
}

/** Lets the requests under way finish. */
async function stop(server: Server): Promise<void> {
  const closeIdle = setInterval(() => server.closeIdleConnections(), 50);
  const closeAll = setTimeout(() => server.closeAllConnections(), longestStopMs);
  await once(server.close(), 'close');
  clearInterval(closeIdle);
  clearTimeout(closeAll);
}

export async function serve(path: string, options: ServeOptions): Promise<Status> {
  const { fields, below, roundTo, records, person } = options;
  const accepts = await tokenCheckOf(options);
  const file = await ServedFile.open(path, {
    domain: await readObjectOption(options.domain, '--domain'),
    load: await readObjectOption(options.load, '--load'),
    person: person === 'none' ? false : person,
    ...{ fields, below, roundTo, records },
  });

  const server = createServer({
    requestTimeout: slowestRequestMs,
    connectionsCheckingInterval: 5_000,
  });
  const address = await listen(server, options);
  const isPrivate = isLoopback(address);
  const handler = createHandler(
    async ({ headers }) =>
      !accepts || (await accepts(headers.authorization)) ? file.node : undefined,
    {
      origins: options.origin,
      hostNames: options.name ?? (isPrivate ? [] : undefined),
      requestsPerMinute: options.rate,
    },
  );
  server.on('request', handler);

  const stopping = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => stopping.abort());
  await print([`The node is at ${address.href}`, describeMasking(file.node)]);
  tell(...describeData(file.node));
  if (!isPrivate && !accepts)
    tell('Anyone who reaches this address may ask. --issuer would ask for a token.');

  await file.follow(stopping.signal, (node) => tell(...describeData(node)));
  await stop(server);
  return Status.ok;
}
