// Proposes a dictionary and maps. It joins only what agrees but for case and punctuation: anything
// more is the operator's decision, which the check of the draft then lists.
import type { FieldInfo, FieldType, NodeSettings } from 'crosstally';
import type { Finding } from '../check/findings.js';
import { mostCategories, valuesOf } from '../facets.js';
import { foldedName, foldedValue, isKeywordTwin, isNamedAsIdentifier, twinOf } from '../names.js';
import { looksLikeIdentifier, looksLikePlaceholder } from '../names.js';
import { listed, quoted } from '../output/words.js';
import type { Source } from './sources.js';

/** One source's field. */
interface Column {
  source: Source;
  name: string;
  /** The field that is read, which for text is its keyword twin if it has one. */
  field: FieldInfo;
}

function columnsOf(source: Source): Column[] {
  const byName = new Map(source.fields.map((field) => [field.name, field]));
  const names = [...byName.keys()];
  return source.fields
    .filter(({ name }) => !isKeywordTwin(name, names))
    .map((field) => {
      const twin = field.type === 'text' && byName.get(twinOf(field.name));
      return { source, name: field.name, field: twin || field };
    });
}

function groupBy<Item>(items: Item[], keyOf: (item: Item) => string): Item[][] {
  const groups = new Map<string, Item[]>();
  for (const item of items) groups.set(keyOf(item), [...(groups.get(keyOf(item)) ?? []), item]);
  return [...groups.values()];
}

/** The first of the items with the highest score. */
const best = <Item>(items: Item[], scoreOf: (item: Item) => number) =>
  items.toSorted((a, b) => scoreOf(b) - scoreOf(a))[0];

const commonest = <Item>(items: Item[]) =>
  best(items, (item) => items.filter((other) => other === item).length);

/** Where one source has two names that fold alike, only equal names are joined. */
const matchColumns = (columns: Column[]): Column[][] =>
  groupBy(columns, ({ name }) => foldedName(name)).flatMap((group) => {
    const isAmbiguous = new Set(group.map(({ source }) => source)).size < group.length;
    return isAmbiguous ? groupBy(group, ({ name }) => name) : [group];
  });

const bucketsOf = ({ source, field }: Column) => valuesOf(source.facets.get(field.name));
const keysOf = (column: Column) => bucketsOf(column).map(({ key }) => key);

/** Values that hardly repeat are about single records, whatever the field is called. */
function isOfSingleRecords(column: Column): boolean {
  const buckets = bucketsOf(column);
  const records = buckets.reduce((sum, { doc_count }) => sum + doc_count, 0);
  return records < new Set(keysOf(column).map(foldedValue)).size * 2;
}

const hasCategories = (column: Column) =>
  keysOf(column).length <= mostCategories &&
  !isOfSingleRecords(column) &&
  !keysOf(column).some(looksLikeIdentifier);

/**
 * The values of the source that most agrees with the others. Were they all joined, "F" and "Female"
 * would both be in the dictionary, and no check would find them.
 */
function proposeValues(columns: Column[]): string[] {
  const listing = columns.filter((column) => keysOf(column).length > 0);
  // Codes and names can be told from categories only in a source with enough records.
  if (listing.some((column) => keysOf(column).length > mostCategories)) return [];
  if (listing.some((column) => keysOf(column).some(looksLikeIdentifier))) return [];
  const holders = (key: string) =>
    listing.filter((column) => keysOf(column).map(foldedValue).includes(foldedValue(key))).length;
  // The dictionary is public, so it takes nothing that only a token shows.
  const open = listing.filter((each) => hasCategories(each) && !each.source.settings.requests);
  const lengthOf = (column: Column) => keysOf(column).join('').length;
  const model = best(
    open.toSorted((a, b) => lengthOf(b) - lengthOf(a)),
    (column) => keysOf(column).reduce((sum, key) => sum + holders(key) - 1, 0),
  );
  const keys = (model ? keysOf(model) : []).filter((key) => !looksLikePlaceholder(key));
  const collator = new Intl.Collator('en', { numeric: true });
  return groupBy(keys, foldedValue)
    .flatMap(([commonestSpelling]) => commonestSpelling?.trim() ?? [])
    .sort(collator.compare);
}

/** The engine matches case and outer blanks, so only other respellings need an entry. */
function proposeValueMap(column: Column, values: string[]): [string, string][] {
  if (column.source.settings.requests) return [];
  return keysOf(column).flatMap((key): [string, string][] => {
    const value = values.find((each) => foldedValue(each) === foldedValue(key));
    return value && value.toLowerCase() !== key.trim().toLowerCase() ? [[key, value]] : [];
  });
}

function respellingNotes(field: string, column: Column, values: string[]): Finding[] {
  const joined = groupBy(keysOf(column), foldedValue).filter((keys) => keys.length > 1);
  if (values.length === 0 || joined.length === 0) return [];
  return [
    {
      code: 'joined_values',
      nodeId: column.source.settings.displayName,
      field,
      problem: `These now count as one value: ${joined.map((keys) => listed(keys.map(quoted))).join('; ')}.`,
      change: 'If they differ in meaning, remove the field\'s "values" from the dictionary.',
    },
  ];
}

interface Proposal {
  name: string;
  columns: Column[];
  entry: { type: FieldType; values?: string[] };
  isIdentifier: boolean;
}

function propose(columns: Column[]): Proposal {
  const name = commonest(columns.map((column) => column.name)) ?? '';
  const types = columns.map(({ field }) => field.type);
  // A keyword beside a number is most often a number with odd cells.
  const type = commonest(types.toSorted((a, b) => +(a === 'keyword') - +(b === 'keyword')));
  const isIdentifier = columns.some(
    (column) =>
      isNamedAsIdentifier(column.name) ||
      (keysOf(column).length > mostCategories && isOfSingleRecords(column)),
  );
  const values = type === 'keyword' && !isIdentifier ? proposeValues(columns) : [];
  const entry = { type: type ?? 'keyword', ...(values.length > 0 && { values }) };
  return { name, columns, entry, isIdentifier };
}

function mapsFor(source: Source, proposals: Proposal[]) {
  const own = proposals.flatMap(({ name, columns, entry }) =>
    columns.filter((column) => column.source === source).map((column) => ({ name, column, entry })),
  );
  const fieldMap = own.flatMap(({ name, column }): [string, string][] =>
    column.field.name === name ? [] : [[name, column.field.name]],
  );
  const valueMap = own.flatMap(({ name, column, entry }): [string, Record<string, string>][] => {
    const pairs = proposeValueMap(column, entry.values ?? []);
    return pairs.length > 0 ? [[name, Object.fromEntries(pairs)]] : [];
  });
  return {
    ...(fieldMap.length > 0 && { fieldMap: Object.fromEntries(fieldMap) }),
    ...(valueMap.length > 0 && { valueMap: Object.fromEntries(valueMap) }),
  };
}

export interface Draft {
  dictionary: Record<string, Proposal['entry']>;
  nodes: NodeSettings[];
  identifiers: string[];
  notes: Finding[];
}

export function draftNetwork(sources: Source[]): Draft {
  const proposals = matchColumns(sources.flatMap(columnsOf))
    .map(propose)
    .sort((a, b) => b.columns.length - a.columns.length);
  return {
    dictionary: Object.fromEntries(proposals.map(({ name, entry }) => [name, entry])),
    nodes: sources.map((source) => ({ ...source.settings, ...mapsFor(source, proposals) })),
    identifiers: proposals.filter(({ isIdentifier }) => isIdentifier).map(({ name }) => name),
    notes: proposals.flatMap(({ name, columns, entry }) =>
      columns.flatMap((column) => respellingNotes(name, column, entry.values ?? [])),
    ),
  };
}
