// Values that stay apart from those that they probably mean.
import type { Bucket, FieldInfo } from 'crosstally';
import { mostCategories, valuesOf } from '../facets.js';
import { foldedValue, looksLikePlaceholder } from '../names.js';
import { listed, quoted } from '../output/words.js';
import { countOf, countText, forReading } from '../query/figures.js';
import type { Finding } from './findings.js';
import { entryFor, type NodeSurvey, type Survey } from './survey.js';

const mostShown = 20;

const withCounts = (buckets: Bucket[]) =>
  listed(
    buckets.map(({ key, doc_count, atMost }) => {
      return `${quoted(key)} (${countText(countOf(doc_count, atMost), forReading)})`;
    }),
    mostShown,
  );

/** The one known value that this may stand for, as "F" does for "Female". */
function guessFor(key: string, known: string[]): string | null {
  if (looksLikePlaceholder(key)) return null;
  const folded = foldedValue(key);
  const same = known.filter((value) => foldedValue(value) === folded);
  const begun = known.filter((value) => foldedValue(value).startsWith(folded));
  return [same, begun].find((values) => values.length === 1)?.[0] ?? '...';
}

function unmappedFinding(field: FieldInfo, node: NodeSurvey, strays: Bucket[], known: string[]) {
  const guesses = strays
    .slice(0, 4)
    .map(({ key }) => `${quoted(key)}: ${quoted(guessFor(key, known))}`);
  const entry = `${quoted(field.name)}: { ${guesses.join(', ')} }`;
  const choices = listed(known.map(quoted));
  return {
    code: 'unmapped_values',
    nodeId: node.info.nodeId,
    field: field.name,
    problem: field.values
      ? `Unmapped values: ${withCounts(strays)}. The dictionary has ${choices}.`
      : `Unmapped values: ${withCounts(strays)}. Other nodes have ${choices}.`,
    change:
      `Map them in the node's valueMap, as in ${entry}, where null means no value. ` +
      'Or, if they are values of their own, list them in the dictionary\'s "values".',
  };
}

function againstDictionary(field: FieldInfo, nodes: NodeSurvey[]): Finding[] {
  const known = field.values ?? [];
  return nodes.flatMap((node) => {
    const strays = valuesOf(node.aggregations.get(field.name)).filter(
      ({ key }) => !known.includes(key),
    );
    return strays.length > 0 ? unmappedFinding(field, node, strays, known) : [];
  });
}

/** Without a list of values, the nodes can only be held against each other. */
function againstEachOther(field: FieldInfo, nodes: NodeSurvey[]): Finding[] {
  const lists = nodes
    .map((node) => ({ node, buckets: valuesOf(node.aggregations.get(field.name)) }))
    .filter(({ buckets }) => buckets.length > 0 && buckets.length <= mostCategories);

  return lists.flatMap(({ node, buckets }) => {
    const others = lists.filter((list) => list.node !== node);
    const known = [...new Set(others.flatMap((list) => list.buckets.map(({ key }) => key)))];
    const map = entryFor(node.settings.valueMap, field.name);
    const targets = Object.values(map ?? {}).map(String);
    const apart = buckets.filter(({ key }) => !known.includes(key) && !targets.includes(key));
    const respelt = apart.filter(({ key }) => known.map(foldedValue).includes(foldedValue(key)));
    if (map && apart.length > 0) {
      return unmappedFinding(field, node, apart, known.length > 0 ? known : [...new Set(targets)]);
    }
    if (respelt.length > 0) return unmappedFinding(field, node, respelt, known);
    // Sharing no value is right for a field such as the site's name.
    const sharesNone = known.length > 0 && apart.length === buckets.length;
    const isNote = buckets.length === 1;
    return sharesNone ? { ...unmappedFinding(field, node, apart, known), isNote } : [];
  });
}

/** Without a list of values, even one node's spellings of a value are counted apart. */
function spellingFindings({ name }: FieldInfo, node: NodeSurvey): Finding[] {
  const buckets = valuesOf(node.aggregations.get(name));
  const folded = buckets.map(({ key }) => foldedValue(key));
  const twins = buckets.filter((_, i) => folded.some((other, j) => j !== i && other === folded[i]));
  if (twins.length === 0 || buckets.length > mostCategories) return [];
  const problem = `These are counted apart: ${withCounts(twins)}.`;
  const change =
    'If some mean the same, list the field\'s "values" in the dictionary, or map them.';
  return [
    {
      code: 'respelt_values',
      isNote: true,
      nodeId: node.info.nodeId,
      field: name,
      problem,
      change,
    },
  ];
}

export const valueFindings = ({ fields, answering }: Survey): Finding[] =>
  fields.flatMap((field) =>
    field.values
      ? againstDictionary(field, answering)
      : [
          ...againstEachOther(field, answering),
          ...answering.flatMap((node) => spellingFindings(field, node)),
        ],
  );
