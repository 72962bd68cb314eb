// A map that names a field which its node lacks fails the whole node. Such entries are reported
// and taken out, so that one run also finds what else is wrong there.
import type { Federation, NodeSettings } from 'crosstally';
import { areAlike, foldedName, twinOf } from '../names.js';
import { idOf, nodesOf, withNetwork } from '../network-file.js';
import type { ConnectionOptions, NetworkSource } from '../network-file.js';
import { listed, quoted } from '../output/words.js';
import { sourceOf } from './fields.js';
import type { Finding } from './findings.js';
import { entryFor, type Survey } from './survey.js';
import { alone } from './unharmonised.js';

async function namesOf(federation: Federation): Promise<string[]> {
  const fields = await federation.fields().catch(() => []);
  return fields.map(({ name }) => name);
}

/** The node's own field names, which a dictionary or a map would hide. */
export const ownNamesOf = (node: NodeSettings, source: NetworkSource, options: ConnectionOptions) =>
  withNetwork(alone(node, source), options, namesOf);

function takeOutDeadEntries(node: NodeSettings, ownNames: string[]): Finding[] {
  const { fieldMap = {}, valueMap = {}, dataUrl } = node;
  const spelt = (name: string) => (dataUrl ? foldedName(name) : name.replaceAll('__', '.'));
  const held = new Set(ownNames.flatMap((name) => [name, twinOf(name)]).map(spelt));
  const wantedFor = (field: string) => sourceOf(entryFor(fieldMap, field) ?? field);
  const dead = [...new Set([...Object.keys(fieldMap), ...Object.keys(valueMap)])].filter(
    (field) => !held.has(spelt(wantedFor(field))),
  );
  const alive = <Entry>(map: Record<string, Entry>) =>
    Object.fromEntries(Object.entries(map).filter(([field]) => !dead.includes(field)));
  Object.assign(node, { fieldMap: alive(fieldMap), valueMap: alive(valueMap) });

  return dead.map((field) => {
    const wanted = wantedFor(field);
    const map = Object.hasOwn(fieldMap, field) ? 'fieldMap' : 'valueMap';
    const alike = ownNames.filter((name) => areAlike(name, wanted) || areAlike(name, field));
    const choices = listed((alike.length > 0 ? alike : ownNames).map(quoted));
    return {
      code: map === 'fieldMap' ? 'dead_field_map' : 'dead_value_map',
      nodeId: idOf(node),
      field,
      problem: `The ${map} names ${quoted(wanted)}, which the node does not have, so it gives no counts.`,
      change: `Name the right field in its fieldMap, or remove the entry. The node has ${choices}.`,
    };
  });
}

export async function withoutDeadFields(
  source: NetworkSource,
  options: ConnectionOptions,
  { nodes }: Survey,
): Promise<{ mended: NetworkSource; findings: Finding[] }> {
  const mended = structuredClone(source);
  const findings: Finding[] = [];
  for (const node of nodesOf(mended.content)) {
    const { status } = nodes.find(({ info }) => info.nodeId === idOf(node)) ?? {};
    if (status?.reason !== 'invalid_config') continue;
    const ownNames = await ownNamesOf(node, mended, options);
    if (ownNames.length > 0) findings.push(...takeOutDeadEntries(node, ownNames));
  }
  return { mended, findings };
}
