// The counts as CSV, with what they were counted under.
import { explainCauses } from 'crosstally';
import type { Aggregation, AggregationOptions, Bucket, Certainty, FieldInfo } from 'crosstally';
import type { NodeStatus, QueryResult } from 'crosstally';
import { optionsFor } from '../state/aggregations.js';
import { isNumeric } from '../state/catalogue.js';
import type { Portal } from '../state/portal.js';
import { filterWords } from '../words/clauses.js';
import * as figures from '../words/figures.js';
import { bucketLabel } from '../words/ranges.js';
import { isSentinel, valueLabel } from '../words/text.js';
import { countCell, saveCsv, type Cell } from './files.js';

const unplottedName = (field: string) => JSON.stringify([field, 'unplotted']);

function aggregationsOf(field: FieldInfo): [string, AggregationOptions][] {
  const { name } = field;
  if (!isNumeric(field)) return [[name, optionsFor(field)]];
  // A number's records without a value come as buckets, with node shares, only in a table.
  const table = {
    field: name,
    ranges: [],
    byNode: true,
    aggregations: { [name]: { stats: true } },
  };
  return [
    [name, optionsFor(field)],
    [unplottedName(name), table],
  ];
}

type Line = Bucket & { label: string; note?: string };

function linesOf({ buckets = [], histogram }: Aggregation, beside: Bucket[] = []): Line[] {
  return [
    ...(histogram?.buckets.map((b) => ({ ...b, label: bucketLabel(b, histogram.interval) })) ?? []),
    ...[...buckets, ...beside].map((bucket) =>
      isSentinel(bucket.key)
        ? { ...bucket, label: '', note: valueLabel(bucket.key) }
        : { ...bucket, label: bucket.key },
    ),
  ];
}

function tableOf(
  result: QueryResult,
  search: Cell[][],
  { filtered, fields, noun }: { filtered: string[]; fields: string[]; noun: string },
): Cell[][] {
  const isKnown = result.nodes.some(figures.hasAnswered);
  const causesOf = (count: Certainty) => explainCauses(count, result.nodes).join(' ');
  const asked = result.nodes.filter((node) => !figures.isLeftOut(node));
  const hitsOf = (node: NodeStatus) => countCell(figures.nodeCount(node));
  const statusOf = (node: NodeStatus) => {
    const lacked = filtered.filter((field) => node.missingFields.includes(field));
    const gaps = lacked.map((field) => `Does not record ${field}, which the filter names.`);
    const remarks = [node.errors, ...gaps].filter(Boolean).join(' ');
    return [figures.statusLabel(node), remarks].filter(Boolean).join(': ');
  };

  const shareOf = (line: Line, node: NodeStatus) =>
    countCell(figures.hasAnswered(node) ? figures.shareCount(line, node.nodeId) : undefined);

  const aggregations = Object.entries(result.aggregations).filter(([name]) =>
    fields.includes(name),
  );
  const fieldRows = aggregations.flatMap(([name, aggregation]) =>
    linesOf(aggregation, result.aggregations[unplottedName(name)]?.sentinels).map((line) => [
      ...['field', name, line.label, countCell(figures.bucketCount(line)), line.note ?? ''],
      ...asked.map((node) => (line.byNode ? shareOf(line, node) : '')),
    ]),
  );
  const inexact = aggregations.filter(([, { exact }]) => !exact);
  const total = isKnown ? { least: result.total, atMost: result.atMost } : undefined;
  const timeOf = ({ asOf }: NodeStatus) => (asOf === undefined ? '' : new Date(asOf).toISOString());
  const undecided = 'Their nodes do not record a field that the filter names.';

  return [
    ['section', 'name', 'value', 'count', 'note', ...asked.map((node) => node.name)],
    ...[...search, ['complete', result.complete ? 'yes' : 'no']].map((row) => ['search', ...row]),
    ...result.nodes.map((node) => [
      ...['node', node.name, node.status],
      ...[figures.isLeftOut(node) ? '' : hitsOf(node), statusOf(node)],
    ]),
    ['time', 'counted at', '', '', '', ...asked.map(timeOf)],
    ['total', noun, '', countCell(total), causesOf(result), ...asked.map(hitsOf)],
    ...(result.undecided > 0 ? [['undecided', noun, '', result.undecided, undecided]] : []),
    ...inexact.map(([name, each]) => [
      'not exact',
      name,
      '',
      '',
      `${causesOf(each)} Values may be missing.`,
    ]),
    ...fieldRows,
  ];
}

/** Counts every value of the fields on show, not only the commonest, and saves the file. */
export async function exportCounts(portal: Portal): Promise<QueryResult> {
  const { federation, address, catalogue, settings, account, shown } = portal;
  const scope = address.scope.value;
  const time = new Date().toISOString();
  const { href } = location;
  const aggregations = Object.fromEntries(shown.value.flatMap(aggregationsOf));
  const asked = {
    filtered: portal.filtered.value,
    fields: shown.value.map(({ name }) => name),
    noun: portal.recordsWord(),
  };
  const userId = account?.user.value?.id;
  const result = await federation.query({
    ...scope,
    aggregations,
    aggregations_filter_themselves: false,
  });
  // Some nodes may have counted for one user, and the rest for another.
  if (account?.user.value?.id !== userId) throw new Error('Your sign-in changed. Export again.');
  const search = [
    ['portal', settings.title],
    ['time', time],
    ['link', href],
    ['filter', filterWords(scope?.filters ?? null, catalogue)],
    ['sqon', JSON.stringify(scope?.filters)],
    ['facets', "A field's counts leave out the filter on that field itself."],
    ...(account ? [['signed in', account.user.value ? 'yes' : 'no']] : []),
    ...(settings.credit ? [['credit', settings.credit.text]] : []),
  ];
  saveCsv('counts', tableOf(result, search, asked));
  return result;
}
