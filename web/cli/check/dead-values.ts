// Entries of a valueMap that no record uses. The engine decides what matches: each entry is mapped
// to a marker of its own, and the markers that get no bucket are the dead entries.
import { randomUUID } from 'node:crypto';
import type { NodeSettings } from 'crosstally';
import { askNode, valuesOf } from '../facets.js';
import { idOf, networkOf, nodesOf, withNetwork } from '../network-file.js';
import type { ConnectionOptions, NetworkSource } from '../network-file.js';
import { listed, quoted } from '../output/words.js';
import type { Finding } from './findings.js';
import { entryFor, type NodeSurvey, type Survey } from './survey.js';

const marker = randomUUID();
const markerOf = (position: number) => `${marker}:${position}`;

function withMarkers({ folder, content }: NetworkSource): NetworkSource {
  const marked = structuredClone(content);
  const { dictionary = {} } = networkOf(marked);
  for (const { valueMap = {} } of nodesOf(marked)) {
    for (const [name, map] of Object.entries(valueMap)) {
      valueMap[name] = Object.fromEntries(Object.keys(map).map((key, i) => [key, markerOf(i)]));
      if (Object.hasOwn(dictionary, name)) dictionary[name] = { type: 'keyword' };
    }
  }
  return { folder, content: marked };
}

const mapsOf = ({ valueMap = {} }: NodeSettings) => Object.entries(valueMap);

function strayMapFindings({ settings }: NodeSurvey, held: string[]): Finding[] {
  return mapsOf(settings)
    .filter(([name]) => !held.some((each) => entryFor({ [name]: true }, each)))
    .map(([field]) => ({
      code: 'dead_value_map',
      nodeId: idOf(settings),
      field,
      problem: 'The valueMap has an entry for this field, which the node does not have.',
      change: "Key the valueMap by the network's name for the field, or remove the entry.",
    }));
}

export async function deadValueFindings(
  source: NetworkSource,
  options: ConnectionOptions,
  { fields, answering }: Survey,
): Promise<Finding[]> {
  const mapped = answering.filter(({ settings }) => mapsOf(settings).length > 0);
  if (mapped.length === 0) return [];

  return withNetwork(withMarkers(source), options, async (federation) => {
    async function findingsOf(node: NodeSurvey): Promise<Finding[]> {
      const { nodeId } = node.info;
      const held = fields.filter(({ nodes }) => nodes.includes(nodeId)).map(({ name }) => name);
      const names = held.filter((name) => entryFor(node.settings.valueMap, name));
      const wanted = names.map((name): [string, object] => [name, { contains: marker }]);
      const { aggregations } = await askNode(federation, nodeId, wanted);

      const dead = [...aggregations].flatMap(([field, aggregation]): Finding[] => {
        const used = new Set(valuesOf(aggregation).map(({ key }) => key));
        const keys = Object.keys(entryFor(node.settings.valueMap, field) ?? {});
        const unused = keys.filter((_, i) => !used.has(markerOf(i)));
        // A list that was cut proves nothing about what it leaves out.
        const isCut = aggregation.causes?.some(({ code }) => code !== 'unlisted_numbers');
        if (unused.length === 0 || isCut) return [];
        const problem = `Dead valueMap entries, which no record has: ${listed(unused.map(quoted), 20)}.`;
        const change =
          "Correct or remove them. The node's value goes on the left, and the network's on the right.";
        return [{ code: 'dead_value_map', nodeId, field, problem, change }];
      });
      return [...strayMapFindings(node, held), ...dead];
    }
    return (await Promise.all(mapped.map(findingsOf))).flat();
  });
}
