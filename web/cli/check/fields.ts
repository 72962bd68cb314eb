// Fields that a node lacks, cannot count, or holds with another type.
import type { FieldInfo } from 'crosstally';
import { typeOn, valuesOf } from '../facets.js';
import { isObject, own } from '../json-input.js';
import { areAlike, foldedName, isKeywordTwin } from '../names.js';
import { listed, quoted } from '../output/words.js';
import { causesText } from '../query/remarks.js';
import type { Finding } from './findings.js';
import { entryFor, type NodeSurvey, type Survey } from './survey.js';

/** The node's own name in an entry of its `fieldMap`. */
export const sourceOf = (entry: unknown) => String(isObject(entry) ? entry.field : entry);

/** The network's names that a node should have, and has not. */
export function absentNames(
  { info, settings }: NodeSurvey,
  { fields, entities }: Survey,
): string[] {
  // A node whose records are the entities needs no id, and bands come with their source.
  const needlessId = own(entities, settings.documents ?? '')?.id;
  const lacked = fields.filter(
    ({ name, nodes, source }) => !nodes.includes(info.nodeId) && name !== needlessId && !source,
  );
  return lacked.map(({ name }) => name);
}

type Pair = [networkName: string, nodeName: string];

/**
 * Pairs each absent field with the node's field that may be the same. Of two names that the network
 * has, the commoner or shorter is kept, so that all nodes are advised to take the same one.
 */
function pairUp(absent: string[], spare: string[], fields: FieldInfo[]): Pair[] {
  const holders = (name: string) => fields.find((field) => field.name === name)?.nodes.length;
  const byMerit = (a: string, b: string) =>
    (holders(b) ?? 0) - (holders(a) ?? 0) || a.length - b.length || (a > b ? -1 : 1);
  const pairs: Pair[] = [];
  for (const field of absent.toSorted(byMerit)) {
    const free = spare.filter((name) => !pairs.some(([, taken]) => taken === name));
    const name =
      free.find((each) => foldedName(each) === foldedName(field)) ??
      free.find((each) => areAlike(each, field));
    if (name && (holders(name) === undefined || byMerit(field, name) < 0))
      pairs.push([field, name]);
  }
  return pairs;
}

const entriesOf = (pairs: Pair[]) => pairs.map((pair) => pair.map(quoted).join(': ')).join(', ');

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
    ...fields.flatMap(({ name, nodes }) =>
      nodes.length > 1 && nodes.includes(nodeId) ? name : [],
    ),
  ]);
  const spare = ownNames.filter((name) => !inUse.has(name) && !isKeywordTwin(name, ownNames));
  const lacked = absent.filter((field) => !isKeywordTwin(field, absent));
  const pairs = pairUp(lacked, spare, fields);
  const respelt = pairs.filter(([field, name]) => foldedName(field) === foldedName(name));
  const guessed = pairs.filter((pair) => !respelt.includes(pair));
  const rest = lacked.filter((field) => !respelt.some(([name]) => name === field));

  const findings: Finding[] = [];
  if (respelt.length > 0) {
    findings.push({
      code: 'respelt_fields',
      nodeId,
      problem: `It spells ${listed(
        respelt.map(([field]) => field),
        30,
      )} in another way, and so counts as lacking that.`,
      change: `Add to its fieldMap: ${entriesOf(respelt)}.`,
    });
  }
  if (rest.length > 0) {
    findings.push({
      code: 'lacks_fields',
      isNote: true,
      nodeId,
      problem: `It lacks ${listed(rest, 30)}, so a filter on these cannot decide its records.`,
      change:
        guessed.length > 0
          ? `Add to its fieldMap those that mean the same: ${entriesOf(guessed)}.`
          : 'If it holds one under another name, add that to its fieldMap.',
    });
  }
  return findings;
}

function conflictFindings(field: FieldInfo, { answering }: Survey): Finding[] {
  return (field.conflicts ?? []).flatMap(({ nodeId, type, cause }) => {
    const node = answering.find(({ info }) => info.nodeId === nodeId);
    // A valueMap is the way to read codes as words.
    if (!node || entryFor(node.settings.valueMap, field.name)) return [];
    const others = field.nodes.filter((id) => typeOn(field, id) === field.type);
    const where = others.length > 0 ? `on ${listed(others, 3)}` : 'in the dictionary';
    const ways = [
      node.info.kind === 'local'
        ? 'Correct the odd cells of the file, or list them under "load": { "missing": [...] }.'
        : "Point the node's fieldMap at a field of that type.",
      ['keyword', 'boolean'].includes(field.type) &&
        'If its values are codes, name them in a valueMap.',
      field.type === 'keyword' && others.length > 0 && `If ${type} is right, mend the other side.`,
    ];
    return {
      code: 'type_conflict',
      nodeId,
      field: field.name,
      problem: `The types conflict: it is a ${type} here, and a ${field.type} ${where}.${cause ? ` ${cause}` : ''}`,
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
    // A mask holds for every field, and is nothing to mend.
    if (aggregation.causes?.every(({ code }) => code === 'masked')) return [];
    const problem = causesText(aggregation.causes, [node.status]);
    const change =
      'Its counts show as bounds. The manual, in certainty.md, says what mends each cause.';
    return [{ ...about, code: 'inexact', isNote: true, problem, change }];
  }
  if (valuesOf(aggregation).length > 0 || aggregation.stats?.count) return [];
  const problem = 'None of its records has a value that can be counted.';
  const change = "If the values are in another field, name that in the node's fieldMap.";
  return [{ ...about, code: 'no_values', isNote: true, problem, change }];
}

function unusedFindings({ name, nodes }: FieldInfo, survey: Survey): Finding[] {
  const isId = Object.values(survey.entities).some(({ id }) => id === name);
  if (nodes.length > 0 || isId || survey.answering.length < survey.nodes.length) return [];
  const problem = 'The dictionary lists this field, but no node offers it.';
  const change = "Name it in a node's fieldMap, or remove it from the dictionary.";
  return [{ code: 'unused_field', isNote: true, field: name, problem, change }];
}

export const fieldFindings = (survey: Survey): Finding[] =>
  survey.fields.flatMap((field) => [
    ...unusedFindings(field, survey),
    ...conflictFindings(field, survey),
    ...survey.answering.flatMap((node) => countingFindings(field, node)),
  ]);
