// The counts as CSV, with what they were counted under.
import { MISSING, NOT_AVAILABLE } from 'crosstally';
import type { Aggregation, Bucket, NodeStatus, QueryResult } from 'crosstally';
import { csvFormatRows } from 'd3-dsv';
import { optionsFor } from './state/counts.js';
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
function countCell(count: number, certainty: figures.Certainty): Cell {
  if (certainty === 'unknown') return 'unknown';
  return certainty === 'exact' ? count : `${figures.qualifiers[certainty]}${count}`;
}

type Line = Omit<Bucket, 'key'> & { label: string; note?: string };

function linesOf({ buckets = [], histogram, missing, notAvailable }: Aggregation): Line[] {
  const beside = [
    { key: MISSING, doc_count: missing ?? 0 },
    { key: NOT_AVAILABLE, doc_count: notAvailable ?? 0 },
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
  const certainty = figures.certaintyOfTotal(result);
  const asked = result.nodes.filter((node) => !figures.isLeftOut(node));
  const hitsOf = (node: NodeStatus) => countCell(node.hits, figures.certaintyOfNode(node));
  const statusOf = (node: NodeStatus) => {
    const lacked = filtered.filter((field) => node.missingFields.includes(field));
    const gaps = lacked.map((field) => `Does not record ${field}, which the filter names.`);
    const remarks = [node.errors, ...gaps].filter(Boolean).join(' ');
    return [figures.statusLabel(node), remarks].filter(Boolean).join(': ');
  };

  const fieldRows = Object.entries(result.aggregations).flatMap(([name, aggregation]) => {
    const part = portal.partOf({ result, certainty, loading: false }, name);
    const shareOf = (node: NodeStatus, byNode: Record<string, number>) =>
      countCell(
        Object.hasOwn(byNode, node.nodeId) ? (byNode[node.nodeId] ?? 0) : 0,
        figures.hasAnswered(node) ? part.certainty : 'unknown',
      );
    return linesOf(aggregation).map(({ label, note = '', doc_count, byNode }) => [
      ...['field', name, label, countCell(doc_count, part.certainty), note],
      ...asked.map((node) => (byNode ? shareOf(node, byNode) : '')),
    ]);
  });

  return [
    ['section', 'name', 'value', 'count', 'note', ...asked.map((node) => node.name)],
    ...[...search, ['complete', result.complete ? 'yes' : 'no']].map((row) => ['search', ...row]),
    ...result.nodes.map((node) => [
      ...['node', node.name, node.status],
      ...[figures.isLeftOut(node) ? '' : hitsOf(node), statusOf(node)],
    ]),
    [
      'total',
      portal.recordsWord(),
      '',
      countCell(result.total, certainty),
      '',
      ...asked.map(hitsOf),
    ],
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
  const result = await federation.query({ ...scope, aggregations });
  // Some nodes may have counted for one user, and the rest for another.
  if (account?.user.value?.id !== userId) throw new Error('Your sign-in changed. Export again.');
  const search = [
    ['portal', settings.title],
    ['time', time],
    ['link', href],
    ['filter', scope?.filters ? filterWords(scope.filters, catalogue) : 'none'],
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
