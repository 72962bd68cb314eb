// Tokens come from the environment, as arguments show in process lists and shell histories.
import type { HeadersOption, NodeStatus } from 'crosstally';
import { fail } from './failure.js';

const tokenVariable = 'CROSSTALLY_TOKEN';
const headerPrefix = 'CROSSTALLY_HEADER';

const variableName = (...parts: string[]) =>
  parts
    .join('_')
    .toUpperCase()
    .replaceAll(/[^\p{L}\p{N}]/gu, '_');

const read = (name: string) => process.env[name]?.trim() || undefined;

/** The variables that can hold a node's header, the node's own first. */
function variablesFor(header: string, nodeId: string): string[] {
  const bases = [variableName(headerPrefix, header)];
  if (header.toLowerCase() === 'authorization') bases.push(tokenVariable);
  return [...bases.map((base) => variableName(base, nodeId)), ...bases];
}

export function headerValue(header: string, nodeId: string): string | undefined {
  const name = variablesFor(header, nodeId).find(read);
  if (name === undefined) return undefined;
  const value = read(name) ?? '';
  return name.startsWith(tokenVariable) ? `Bearer ${value.replace(/^Bearer +/i, '')}` : value;
}

/** Ids such as "a-b" and "a b" give one variable's name, and one node would get the other's token. */
function refuseSharedVariables(listed: Map<string, string[]>): void {
  const owners = new Map<string, string>();
  for (const [nodeId, headers] of listed) {
    const own = headers.flatMap((header) =>
      variablesFor(header, nodeId).filter((name) => !variablesFor(header, '').includes(name)),
    );
    for (const name of own.filter(read)) {
      const owner = owners.get(name) ?? nodeId;
      if (owner !== nodeId) fail(`${name} fits both ${owner} and ${nodeId}: change one's nodeId.`);
      owners.set(name, nodeId);
    }
  }
}

/** `listed` holds the header names of each node, by its id. */
export function headersFromEnvironment(listed: Map<string, string[]>): HeadersOption | undefined {
  if ([...listed.values()].every((names) => names.length === 0)) return undefined;
  refuseSharedVariables(listed);
  return ({ nodeId }) =>
    Object.fromEntries((listed.get(nodeId) ?? []).map((name) => [name, headerValue(name, nodeId)]));
}

/** Where a node's count may be a visitor's, although the operator has or expects more. */
export function tokenRemarks(listed: Map<string, string[]>): string[] {
  const lacking = [...listed]
    .filter(([id, names]) => names.length > 0 && !names.some((name) => headerValue(name, id)))
    .map(([id]) => id);
  if (lacking.length > 0) {
    return [
      `No token is set for ${lacking.join(', ')}, so these are a visitor's counts. ` +
        `Set ${tokenVariable} to count as a member.`,
    ];
  }
  const isUnused = read(tokenVariable) && [...listed.values()].every((names) => names.length === 0);
  return isUnused
    ? [`${tokenVariable} was not sent, as no node lists Authorization in requests.headers.`]
    : [];
}

/** A node's error, with what mends it on the command line. */
export function adviceFor({ errors, reason, nodeId }: NodeStatus): string {
  if (reason === 'permissions') return `${errors} If you have them, add --permissions.`;
  if (reason === 'timeout') return `${errors} --timeout allows longer.`;
  if (reason !== 'unauthorized' && reason !== 'forbidden') return errors;
  return `${errors} Set a token in ${tokenVariable} or ${variableName(tokenVariable, nodeId)}.`;
}
