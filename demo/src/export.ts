// The counts as CSV, with what they were counted under.
import { explainCauses, MISSING, NOT_AVAILABLE } from 'crosstally';
import type { Aggregation, Bucket, Certainty, NodeStatus, QueryResult } from 'crosstally';
import { csvFormatRows } from 'd3-dsv';
import { optionsFor } from './state/aggregations.js';
import type { Portal } from './state/portal.js';
import { filterWords } from './words/clauses.js';
import * as figures from './words/figures.js';
import { bucketLabel } from './words/ranges.js';
import { isSentinel, valueLabel } from './words/text.js';

type Cell = string | number;

// A spreadsheet runs a cell that starts like a formula, and in some locales splits at semicolons.
const formulaStart = /(^|[;\t\r\n])(?=[\s"]{0,64}[=+\-@＝＋－＠])/g;
const safe = (cell: Cell): string =>
  typeof cell === 'number' ? String(cell) : cell.replace(formulaStart, "$1'");

/** Only an exact count is a number, so that a doubtful one cannot slip into a sum. */
function countCell(count: figures.Count | undefined): Cell {
  if (!count) return 'unknown';
  return count.atMost === undefined ? count.least : figures.countText(count, String);
}

type Line = Bucket & { label: string; note?: string };

function linesOf(aggregation: Aggregation): Line[] {
  const { buckets = [], histogram, missing = 0, notAvailable = 0 } = aggregation;
  const beside = [
    figures.bucketIn(aggregation, MISSING, missing),
    figures.bucketIn(aggregation, NOT_AVAILABLE, notAvailable),
  ].filter(({ doc_count }) => doc_count > 0);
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
  portal: Portal,
  result: QueryResult,
  search: Cell[][],
  filtered: string[],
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

  const aggregations = Object.entries(result.aggregations);
  const fieldRows = aggregations.flatMap(([name, aggregation]) =>
    linesOf(aggregation).map((line) => [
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
    ['total', portal.recordsWord(), '', countCell(total), causesOf(result), ...asked.map(hitsOf)],
    ...(result.undecided > 0
      ? [['undecided', portal.recordsWord(), '', result.undecided, undecided]]
      : []),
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
  const aggregations = Object.fromEntries(shown.value.map((f) => [f.name, optionsFor(f)]));
  const filtered = portal.filtered.value;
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
  const table = tableOf(portal, result, search, filtered);
  const rows = table.map((row) => (table[0] ?? []).map((_, i) => safe(row[i] ?? '')));

  const link = document.createElement('a');
  // Excel reads UTF-8 only after a byte order mark.
  const file = new Blob(['\uFEFF', csvFormatRows(rows), '\n'], { type: 'text/csv' });
  link.href = URL.createObjectURL(file);
  link.download = `counts-${time.slice(0, 19).replaceAll(':', '')}Z.csv`;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  return result;
}
