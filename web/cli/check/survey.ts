// Gathers what each node holds, as the engine harmonises it.
import type { AggregationOptions, Federation, FieldInfo } from 'crosstally';
import type { Network, NodeInfo, NodeSettings, NodeStatus } from 'crosstally';
import { askNode, mostCategories, type Facets } from '../facets.js';
import { isNamedAsIdentifier } from '../names.js';
import { idOf, networkOf, nodesOf, type NetworkSource } from '../network-file.js';
import type { Report } from '../output/progress.js';

export interface NodeSurvey extends Facets {
  info: NodeInfo;
  settings: NodeSettings;
  status: NodeStatus;
}

export interface Survey {
  fields: FieldInfo[];
  entities: NonNullable<Network['entities']>;
  nodes: NodeSurvey[];
  /** Those of `nodes` that answered. */
  answering: NodeSurvey[];
}

/** Enough to show what kind of values are left over, without fetching a long list. */
const mostUnmapped = 100;

/** A map's entry for the field, whose dots may be written as two underscores. */
export const entryFor = <Entry>(map: Record<string, Entry> | undefined, name: string) =>
  Object.entries(map ?? {}).find(([key]) => [key, key.replaceAll('__', '.')].includes(name))?.[1];

function optionsFor(field: FieldInfo, entityIds: string[]): AggregationOptions | undefined {
  const { name, type, values } = field;
  if (type === 'text' || entityIds.includes(name)) return undefined;
  if (values) return { top: values.length + mostUnmapped };
  // Identifiers stay on their nodes, and their least and greatest too.
  if (isNamedAsIdentifier(name)) return undefined;
  return type === 'number' || type === 'date' ? { stats: true } : { top: mostCategories + 1 };
}

export async function surveyNetwork(
  federation: Federation,
  { content }: NetworkSource,
  report: Report,
): Promise<Survey> {
  report('Asking the nodes for their fields');
  const { nodes: statuses } = await federation.query();
  const isAnswering = ({ status }: NodeStatus) => status === 'OK';
  const fields = statuses.some(isAnswering) ? await federation.fields() : [];
  const { entities = {} } = networkOf(content);
  const entityIds = Object.values(entities).flatMap(({ id }) => id ?? []);

  async function surveyNode(info: NodeInfo): Promise<NodeSurvey[]> {
    const status = statuses.find(({ nodeId }) => nodeId === info.nodeId);
    const settings = nodesOf(content).find((node) => idOf(node) === info.nodeId);
    if (!status || !settings) return [];
    const wanted = fields.flatMap((field): [string, AggregationOptions][] => {
      const options = field.nodes.includes(info.nodeId) && optionsFor(field, entityIds);
      return options && isAnswering(status) ? [[field.name, options]] : [];
    });
    return [{ info, settings, status, ...(await askNode(federation, info.nodeId, wanted)) }];
  }

  report('Asking the nodes for their values and ranges');
  const nodes = (await Promise.all(federation.nodes.map(surveyNode))).flat();
  return { fields, entities, nodes, answering: nodes.filter(({ status }) => isAnswering(status)) };
}
