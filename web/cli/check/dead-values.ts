// Entries of a valueMap that no record uses. The engine decides what matches: each entry is mapped
// to a marker of its own, and the markers that get no bucket are the dead entries.
import { randomUUID } from 'node:crypto';
import { NOT_AVAILABLE, type Aggregation } from 'crosstally';
import { askNode, valuesOf } from '../facets.js';
import { networkOf, withNetwork } from '../network-file.js';
import type { ConnectionOptions, NetworkSource } from '../network-file.js';
import { listed, quoted } from '../output/words.js';
import { sourceOf } from './fields.js';
import type { Finding } from './findings.js';
import { entryFor, type NodeSurvey, type Survey } from './survey.js';
import { alone } from './unharmonised.js';

const prefix = randomUUID();

// The engine refuses two targets for keys that differ only in case or outer blanks.
const markerOf = (key: string) => `${prefix}:${key.normalize().trim().toLowerCase()}`;

const byName = <Value>(names: string[], valueOf: (name: string) => Value) =>
  Object.fromEntries(names.map((name) => [name, valueOf(name)]));

/** Only a whole list proves that a value is not in it. Other numbers than those mapped do no harm. */
const isWhole = ({ causes = [], buckets = [] }: Aggregation) =>
  causes.every(({ code }) => code === 'unlisted_numbers') &&
  buckets.every(({ key }) => key !== NOT_AVAILABLE);

async function deadEntries(
  { info: { nodeId }, settings }: NodeSurvey,
  names: string[],
  source: NetworkSource,
  options: ConnectionOptions,
): Promise<Finding[]> {
  const keysOf = (name: string) => Object.keys(entryFor(settings.valueMap, name) ?? {});
  const marked = alone(settings, source, {
    dictionary:
      networkOf(source.content).dictionary && byName(names, () => ({ type: 'keyword' as const })),
    fieldMap: byName(names, (name) => sourceOf(entryFor(settings.fieldMap, name) ?? name)),
    valueMap: byName(names, (name) => byName(keysOf(name), markerOf)),
  });
  const { aggregations } = await withNetwork(marked, options, (federation) =>
    askNode(
      federation,
      nodeId,
      names.map((name) => [name, { values: keysOf(name).map(markerOf) }]),
    ),
  );

  return [...aggregations].flatMap(([field, aggregation]) => {
    const used = new Set(valuesOf(aggregation).map(({ key }) => key));
    const unused = keysOf(field).filter((key) => !used.has(markerOf(key)));
    if (unused.length === 0 || !isWhole(aggregation)) return [];
    const problem = `Dead valueMap entries, which no record has: ${listed(unused.map(quoted), 20)}.`;
    const change =
      "Correct or remove them. The node's value goes on the left, and the network's on the right.";
    return { code: 'dead_value_map', nodeId, field, problem, change };
  });
}

export async function deadValueFindings(
  source: NetworkSource,
  options: ConnectionOptions,
  { fields, answering }: Survey,
): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const node of answering) {
    const { nodeId } = node.info;
    const { valueMap = {} } = node.settings;
    const held = fields.filter(({ nodes }) => nodes.includes(nodeId)).map(({ name }) => name);
    const mapped = held.filter((name) => Object.keys(entryFor(valueMap, name) ?? {}).length > 0);
    if (mapped.length > 0) findings.push(...(await deadEntries(node, mapped, source, options)));
  }
  return findings;
}
