// Chosen fields as n (%) and median (IQR), for each group, node or cohort.
import type { Aggregation, AggregationOptions, FieldInfo, NodeStatus } from 'crosstally';
import type { Percentile, QueryResult } from 'crosstally';
import type { Choices } from '../state/address.js';
import { isNumeric, type Catalogue } from '../state/catalogue.js';
import { boundedBy, bucketCount, formatMean, hasAnswered, isLeftOut } from '../words/figures.js';
import { nodeCount, ownValue, shareCount, totalCount, type Count } from '../words/figures.js';
import { arrange } from '../words/order.js';
import { isoDay } from '../words/ranges.js';
import { valueLabel } from '../words/text.js';
import { countIn, cutNote, groupsOf, innerOptions, mostGroups, outerOptions } from './groups.js';
import type { Table, TableCell, TableRow } from './table.js';

export interface SummaryPlan {
  fields: FieldInfo[];
  by?: FieldInfo | 'node' | 'cohort';
}

export const byField = (name: string): string => `field:${name}`;

export function summaryPlan({ fields, by }: Choices, catalogue: Catalogue): SummaryPlan {
  const named = fields.flatMap((name) => catalogue.findCountable(name) ?? []);
  return {
    fields:
      fields.length > 0 ? named : catalogue.charts.value.filter(({ type }) => type !== 'date'),
    by: by === 'node' || by === 'cohort' ? by : catalogue.findCountable(by.replace(/^field:/, '')),
  };
}

const nameOf = ({ name }: FieldInfo) => JSON.stringify([name, 'summary']);
const groupsName = ({ name }: FieldInfo) => JSON.stringify([name, 'groups']);

export function summaryAggregations({
  fields,
  by,
}: SummaryPlan): Record<string, AggregationOptions> {
  const each = Object.fromEntries(
    fields.map((field) => {
      const numbers = { field: field.name, stats: true, percentiles: [25, 50, 75] };
      const options = isNumeric(field) ? numbers : innerOptions(field);
      return [nameOf(field), { ...options, byNode: by === 'node' }];
    }),
  );
  return typeof by === 'object' ? { ...each, [groupsName(by)]: outerOptions(by, each) } : each;
}

export interface Column {
  label: string;
  size: Count | undefined;
  aggregations?: Record<string, Aggregation>;
  /** Set if the column is this node's share of the aggregations. */
  nodeId?: string;
  /** The column that this one is a part of. */
  whole?: Column;
}

export const wholeColumn = (label: string, result?: QueryResult): Column => ({
  label,
  size: result && totalCount(result),
  aggregations: result?.aggregations,
});

const nodeColumn = (node: NodeStatus, { aggregations }: QueryResult): Column => ({
  label: node.name,
  size: nodeCount(node),
  aggregations: hasAnswered(node) ? aggregations : undefined,
  nodeId: node.nodeId,
});

/** The columns of a table that is not by cohort. */
export function columnsOf(result: QueryResult, { by }: SummaryPlan, { labelOf }: Catalogue) {
  const overall = wholeColumn('Overall', result);
  if (typeof by !== 'object') {
    const nodes = by === 'node' ? result.nodes.filter((node) => !isLeftOut(node)) : [];
    return { columns: [overall, ...nodes.map((node) => nodeColumn(node, result))], notes: [] };
  }
  const { groups, isCut } = groupsOf(by, result.aggregations[groupsName(by)]);
  const columns = groups.map(({ label, bucket }) => ({
    label,
    size: bucketCount(bucket),
    aggregations: bucket.aggregations,
    whole: overall,
  }));
  return { columns: [overall, ...columns], notes: isCut ? [cutNote(labelOf(by.name))] : [] };
}

function valueCell(
  { aggregations, nodeId, size, whole }: Column,
  field: FieldInfo,
  key: string,
): TableCell {
  const aggregation = aggregations?.[nameOf(field)];
  if (nodeId === undefined) {
    const overall = whole && valueCell(whole, field, key).count;
    return { count: boundedBy(countIn(aggregation, key), overall), whole: size };
  }
  const bucket = aggregation?.buckets?.find((each) => each.key === key);
  return { count: bucket && shareCount(bucket, nodeId), whole: size };
}

function valueRows(field: FieldInfo, columns: Column[]) {
  // Each value's largest count in any column decides whether it is among the commonest.
  const buckets = columns
    .flatMap(({ aggregations }) => aggregations?.[nameOf(field)]?.buckets ?? [])
    .sort((a, b) => b.doc_count - a.doc_count);
  const keys = [...new Set(buckets.map(({ key }) => key))].map((key) => ({ key }));
  const { buckets: shown, isCut } = arrange(field, keys, mostGroups);
  const rows = shown.map(({ key }) => ({
    label: valueLabel(key),
    cells: columns.map((column) => valueCell(column, field, key)),
  }));
  return { rows, isCut };
}

function quartileText({ value, atLeast, atMost }: Percentile, format: (n: number) => string) {
  if (atLeast === undefined) return value === null ? '–' : format(value);
  if (atLeast !== null && typeof atMost === 'number')
    return `${format(atLeast)} to ${format(atMost)}`;
  return value === null ? 'unknown' : `about ${format(value)}`;
}

function numberCells({ aggregations, nodeId }: Column, field: FieldInfo): [TableCell, TableCell] {
  const aggregation = aggregations?.[nameOf(field)];
  if (!aggregation) return [{}, {}];
  const isExact =
    nodeId === undefined
      ? aggregation.exact
      : !aggregation.causes?.some((cause) => cause.nodeId === nodeId);
  const { stats, percentiles = [] } =
    (nodeId === undefined ? aggregation : ownValue(aggregation.byNode, nodeId)) ?? {};
  const measured = { count: { least: stats?.count ?? 0, atMost: isExact ? undefined : null } };
  if (percentiles.every(({ value }) => value === null)) {
    return isExact ? [{ measure: { text: '–', isExact } }, measured] : [{}, {}];
  }
  const format = field.type === 'date' ? isoDay : formatMean;
  const [low = '', median = '', high = ''] = percentiles.map((each) => quartileText(each, format));
  const isCertain = percentiles.every(({ atLeast }) => atLeast === undefined);
  return [{ measure: { text: `${median} (${low}, ${high})`, isExact: isCertain } }, measured];
}

function numberRows(field: FieldInfo, columns: Column[]) {
  const cells = columns.map((column) => numberCells(column, field));
  const rows = [
    { label: 'Median (IQR)', cells: cells.map(([quartiles]) => quartiles) },
    { label: 'Values measured', cells: cells.map(([, measured]) => measured) },
  ];
  return { rows, isCut: false };
}

export function summaryTable(
  { fields, by }: SummaryPlan,
  { columns, notes }: { columns: Column[]; notes: string[] },
  { labelOf }: Catalogue,
): Table {
  const sections = fields.map((field) => ({
    section: labelOf(field.name),
    ...(isNumeric(field) ? numberRows : valueRows)(field, columns),
  }));
  const sizes: TableRow = {
    label: 'N',
    isTotal: true,
    cells: columns.map(({ size }) => ({ count: size })),
  };
  return {
    title: by ? `Summary by ${typeof by === 'object' ? labelOf(by.name) : by}` : 'Summary',
    corner: 'Characteristic',
    aggregations: Object.keys(summaryAggregations({ fields, by })),
    columns: columns.map(({ label }) => label),
    rows: [
      sizes,
      ...sections.flatMap(({ section, rows }) => rows.map((row) => ({ ...row, section }))),
    ],
    notes: [
      'Values are n (% of the column’s N), or median (first quartile, third quartile).',
      ...notes,
      ...sections.filter(({ isCut }) => isCut).map(({ section }) => cutNote(section)),
    ],
  };
}
