// A result as tables for reading.
import type { NodeStatus, QueryResult } from 'crosstally';
import { joinSections, tableLines } from '../output/table.js';
import { paragraph } from '../output/terminal.js';
import type { Breakdown } from './breakdown.js';
import { groupTables } from './cross-table.js';
import { countOf, countText, forReading, hitsOf, measureText } from './figures.js';
import type { Count } from './figures.js';
import { breakdownRemark, nodeRemark, ownClauseRemark, totalRemarks } from './remarks.js';

const shown = (count: Count) => countText(count, forReading);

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

function measureLines({ field, measures }: Breakdown, nodes: NodeStatus[]): string[] {
  if (measures.length === 0) return [];
  const names = [...new Set(measures.map(({ name }) => name))];
  const owners = [...new Set(measures.map(({ nodeId }) => nodeId))];
  const rows = owners.map((owner) => [
    nodes.find(({ nodeId }) => nodeId === owner)?.name ?? 'All',
    ...names.map((name) => {
      const measure = measures.find((each) => each.name === name && each.nodeId === owner);
      return measure ? measureText(measure, forReading) : '';
    }),
  ]);
  return tableLines({ head: [[field, ...names]], rows });
}

function breakdownLines(breakdown: Breakdown, result: QueryResult, unit: string): string[] {
  const { field, groupings, measures } = breakdown;
  const nodes = result.nodes.filter(isAsked);
  const tables = groupings
    .filter((groups) => groups.length > 0 || measures.length === 0)
    .flatMap((groups) => groupTables(field, groups, unit, nodes).map(tableLines));
  return [
    ...joinSections([measureLines(breakdown, nodes), ...tables]),
    ...[breakdownRemark(breakdown, result), ownClauseRemark(breakdown, result)]
      .filter(Boolean)
      .flatMap((text) => paragraph(text)),
  ];
}

/** `unit` says what is counted. */
export const resultLines = (result: QueryResult, breakdowns: Breakdown[], unit: string) =>
  joinSections([
    totalLines(result, unit),
    ...breakdowns.map((breakdown) => breakdownLines(breakdown, result, unit)),
  ]);
