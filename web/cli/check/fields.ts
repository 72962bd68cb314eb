// Fields that a node lacks, cannot count, or holds with another type.
import type { FieldInfo } from 'crosstally';
import { typeOn, valuesOf } from '../facets.js';
import { isObject } from '../json-input.js';
import { areAlike } from '../names.js';
import { listed, quoted } from '../output/words.js';
import { causesText } from '../query/remarks.js';
import type { Finding } from './findings.js';
import { entryFor, type NodeSurvey, type Survey } from './survey.js';

/** The node's own name in an entry of its `fieldMap`. */
export const sourceOf = (entry: unknown) => String(isObject(entry) ? entry.field : entry);

const lackedBy = ({ info }: NodeSurvey, fields: FieldInfo[]) =>
  fields.filter(({ nodes }) => !nodes.includes(info.nodeId)).map(({ name }) => name);

/** The network's names that a node should have, and has not. */
export function absentNames(node: NodeSurvey, fields: FieldInfo[], declared: string[]): string[] {
  const isFound = (name: string) =>
    fields.some((field) => [name, name.replaceAll('__', '.')].includes(field.name));
  const named = [...declared, ...Object.keys(node.settings.fieldMap ?? {})];
  return [...new Set([...lackedBy(node, fields), ...named.filter((name) => !isFound(name))])];
}

/** `ownNames` are the node's fields before any map or dictionary. */
export function absenceFindings(
  node: NodeSurvey,
  absent: string[],
  ownNames: string[],
  { fields }: Survey,
): Finding[] {
  const { nodeId } = node.info;
  const { fieldMap } = node.settings;
  // A field that this node shares with another already has its meaning.
  const inUse = new Set([
    ...Object.values(fieldMap ?? {}).map(sourceOf),
    ...fields.flatMap(({ name, nodes }) => (nodes.length > 1 && nodes.includes(nodeId) ? name : [])),
  ]);
  const spare = ownNames.filter((name) => !inUse.has(name) && !name.endsWith('.keyword'));
  const lacked: string[] = [];

  const findings = absent.flatMap((field): Finding[] => {
    const entry = entryFor(fieldMap, field);
    const wanted = entry === undefined ? field : sourceOf(entry);
    const alike = spare.filter((name) => areAlike(name, wanted) || areAlike(name, field));
    if (entry !== undefined) {
      const choices = (alike.length > 0 ? alike : spare).map(quoted);
      const hint = choices.length > 0 ? ` The node has ${listed(choices)}.` : '';
      const problem = `The fieldMap names ${quoted(wanted)}, which the node does not have.`;
      const change = `Correct or remove that entry.${hint}`;
      return [{ code: 'dead_field_map', nodeId, field, problem, change }];
    }
    if (alike.length === 0) {
      lacked.push(field);
      return [];
    }
    return [
      {
        code: 'similar_field',
        isNote: true,
        nodeId,
        field,
        problem: `The node lacks this field, but has ${listed(alike.map(quoted))}.`,
        change: `If it means the same, add ${quoted(field)}: ${quoted(alike[0])} to the node's fieldMap.`,
      },
    ];
  });
  if (lacked.length === 0) return findings;
  return findings.concat({
    code: 'lacks_fields',
    isNote: true,
    nodeId,
    problem: `It lacks ${listed(lacked, 30)}, so a filter on these cannot decide its records.`,
    change: 'If it holds one under another name, add that to its fieldMap.',
  });
}

function conflictFindings(field: FieldInfo, { answering }: Survey): Finding[] {
  return (field.conflicts ?? []).flatMap(({ nodeId, type }) => {
    const node = answering.find(({ info }) => info.nodeId === nodeId);
    // A valueMap is the way to read codes as words.
    if (!node || entryFor(node.settings.valueMap, field.name)) return [];
    const others = field.nodes.filter((id) => typeOn(field, id) === field.type);
    const where = others.length > 0 ? `on ${listed(others, 3)}` : 'in the dictionary';
    const ways = [
      node.info.kind === 'local'
        ? 'Correct the odd cells of the file, or list them under "load": { "missing": [...] }.'
        : "Point the node's fieldMap at a field of that type.",
      field.type === 'keyword' && 'If its values are codes, name them in a valueMap.',
      field.type === 'keyword' && others.length > 0 && `If ${type} is right, mend the other side.`,
    ];
    return {
      code: 'type_conflict',
      nodeId,
      field: field.name,
      problem: `The types conflict: it is a ${type} here, and a ${field.type} ${where}.`,
      change: ways.filter(Boolean).join(' '),
    };
  });
}

function countingFindings(field: FieldInfo, node: NodeSurvey): Finding[] {
  const { nodeId, hits, reason } = node.status;
  const aggregation = node.aggregations.get(field.name);
  if (!aggregation || reason || hits === 0 || typeOn(field, nodeId) !== field.type) return [];
  const about = { nodeId, field: field.name };
  if (!aggregation.exact) {
    const problem = causesText(aggregation.causes, [node.status]);
    const change = 'Its counts show as bounds. Only a change on the node makes them exact.';
    return [{ ...about, code: 'inexact', isNote: true, problem, change }];
  }
  if (valuesOf(aggregation).length > 0 || aggregation.stats?.count) return [];
  const problem = 'None of its records has a value that can be counted.';
  const change = "If the values are in another field, name that in the node's fieldMap.";
  return [{ ...about, code: 'no_values', isNote: true, problem, change }];
}

export const fieldFindings = (survey: Survey): Finding[] =>
  survey.fields.flatMap((field) => [
    ...conflictFindings(field, survey),
    ...survey.answering.flatMap((node) => countingFindings(field, node)),
  ]);
