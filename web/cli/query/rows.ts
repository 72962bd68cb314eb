// A result as CSV rows: one for each number, so that any request gives one rectangle.
import type { NodeStatus, QueryResult } from 'crosstally';
import type { Cell } from '../output/sheet.js';
import type { Breakdown } from './breakdown.js';
import { countOf, countText, hitsOf, inFull, measureText, shareOf } from './figures.js';
import type { Count } from './figures.js';
import { breakdownRemark, nodeRemark, ownClauseRemark, totalRemarks } from './remarks.js';

interface Row {
  /** Each field with its value, from the outermost in. */
  path: string[];
  count?: Count;
  statistic?: string;
  result?: string;
  node?: string;
  note?: string;
}

function rowsOf(breakdown: Breakdown, above: string[], result: QueryResult): Row[] {
  const { field, groupings, measures } = breakdown;
  const remarks = [
    breakdownRemark({ ...breakdown, groupings: [] }, result),
    above.length === 0 && ownClauseRemark(breakdown, result),
  ];
  const note = remarks.filter(Boolean).join(' ');
  const nodes = result.nodes.filter(({ reason }) => reason !== 'excluded');
  const ofMeasures = measures.map((measure) => ({
    path: [...above, field],
    statistic: measure.name,
    result: measureText(measure, inFull),
    node: measure.nodeId,
    note,
  }));
  const ofGroups = groupings.flat().flatMap(({ label, count, bucket, inner }): Row[] => {
    const path = [...above, field, label];
    const shareRow = ({ nodeId }: NodeStatus) =>
      bucket?.byNode ? { path, count: shareOf(bucket, nodeId), node: nodeId, note } : [];
    return [
      { path, count, note },
      ...nodes.flatMap(shareRow),
      ...inner.flatMap((each) => rowsOf(each, path, result)),
    ];
  });
  return [...ofMeasures, ...ofGroups];
}

export function resultRows(result: QueryResult, breakdowns: Breakdown[]): Cell[][] {
  const rows: Row[] = [
    {
      path: [],
      count: countOf(result.total, result.atMost),
      statistic: 'total',
      note: totalRemarks(result).join(' '),
    },
    ...result.nodes
      .filter(({ reason }) => reason !== 'excluded')
      .map((node) => ({
        path: [],
        count: hitsOf(node),
        statistic: 'total',
        node: node.nodeId,
        note: nodeRemark(node),
      })),
    ...breakdowns.flatMap((breakdown) => rowsOf(breakdown, [], result)),
  ];
  const depth = rows.reduce((most, { path }) => Math.max(most, Math.ceil(path.length / 2)), 1);
  const pathColumns = Array.from({ length: depth }, (_, level) =>
    level === 0 ? ['field', 'value'] : [`field_${level + 1}`, `value_${level + 1}`],
  ).flat();
  return [
    [...pathColumns, 'count', 'statistic', 'result', 'node', 'note'],
    ...rows.map(({ path, count, statistic, result: value, node, note }) => [
      ...pathColumns.map((_, i) => path[i]),
      ...[count && countText(count, inFull), statistic, value, node, note],
    ]),
  ];
}
