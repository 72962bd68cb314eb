// A result as tables for reading.
import type { NodeStatus, QueryResult } from 'crosstally';
import { joinSections, tableLines } from '../output/table.js';
import { paragraph } from '../output/terminal.js';
import type { Breakdown, Group, Measure } from './breakdown.js';
import { countOf, countText, forReading, hitsOf, shareOf, statisticText } from './figures.js';
import type { Count } from './figures.js';
import { breakdownRemark, nodeRemark, ownClauseRemark, totalRemarks } from './remarks.js';

const shown = (count: Count) => countText(count, forReading);
const measureText = (measure: Measure) =>
  'count' in measure ? shown(measure.count) : statisticText(measure, forReading);

const isAsked = ({ reason }: NodeStatus) => reason !== 'excluded';

function totalLines(result: QueryResult, unit: string): string[] {
  const asked = result.nodes.filter(isAsked);
  const rows = asked.map((node) => [node.name, shown(hitsOf(node))]);
  const remarks = asked.flatMap((node) => nodeRemark(node) && `${node.name}: ${nodeRemark(node)}`);
  return [
    ...tableLines({
      head: [['node', unit]],
      rows: [...rows, ['Total', shown(countOf(result.total, result.atMost))]],
    }),
    ...[...totalRemarks(result), ...remarks].filter(Boolean).flatMap((text) => paragraph(text)),
  ];
}

function groupLines(field: string, groups: Group[], unit: string, nodes: NodeStatus[]): string[] {
  const sharers = groups.some(({ bucket }) => bucket?.byNode) ? nodes : [];
  return tableLines({
    head: [[field, unit, ...sharers.map(({ name }) => name)]],
    rows: groups.map(({ label, count, bucket }) => [
      label,
      shown(count),
      ...sharers.map(({ nodeId }) => (bucket?.byNode ? shown(shareOf(bucket, nodeId)) : '')),
    ]),
  });
}

function measureLines({ field, measures }: Breakdown, nodes: NodeStatus[]): string[] {
  if (measures.length === 0) return [];
  const names = [...new Set(measures.map(({ name }) => name))];
  const owners = [...new Set(measures.map(({ nodeId }) => nodeId))];
  const rows = owners.map((owner) => [
    nodes.find(({ nodeId }) => nodeId === owner)?.name ?? 'All',
    ...names.map((name) => {
      const measure = measures.find((each) => each.name === name && each.nodeId === owner);
      return measure ? measureText(measure) : '';
    }),
  ]);
  return tableLines({ head: [[field, ...names]], rows });
}

function breakdownLines(breakdown: Breakdown, result: QueryResult, unit: string): string[] {
  const { field, groupings, measures } = breakdown;
  const nodes = result.nodes.filter(isAsked);
  const tables = groupings
    .filter((groups) => groups.length > 0 || measures.length === 0)
    .map((groups) => groupLines(field, groups, unit, nodes));
  return [
    ...joinSections([measureLines(breakdown, nodes), ...tables]),
    ...[breakdownRemark(breakdown, result), ownClauseRemark(breakdown, result)].filter(Boolean).flatMap((text) => paragraph(text)),
  ];
}

/** `unit` says what is counted. */
export const resultLines = (result: QueryResult, breakdowns: Breakdown[], unit: string) =>
  joinSections([
    totalLines(result, unit),
    ...breakdowns.map((breakdown) => breakdownLines(breakdown, result, unit)),
  ]);
