// Groups with inner aggregations as one table: a row for each group, and a column for each inner
// value or measure. A third level is laid out as further rows.
import type { NodeStatus } from 'crosstally';
import type { Table } from '../output/table.js';
import type { Breakdown, Group } from './breakdown.js';
import {
  countText,
  forReading,
  measureText,
  shareOf,
  type Count,
  type Measure,
} from './figures.js';

interface Row {
  labels: string[];
  group: Group;
}

const shown = (count: Count) => countText(count, forReading);
const innerOf = ({ group }: Row, name: string) => group.inner.find(({ field }) => field === name);
const hasInner = (breakdown?: Breakdown) =>
  !!breakdown?.groupings.flat().some(({ inner }) => inner.length > 0);

/** The nodes that get a column for their share, if that was asked for. */
const sharersOf = (groups: Group[], nodes: NodeStatus[]) =>
  groups.some(({ bucket }) => bucket?.byNode) ? nodes : [];

const countCells = ({ count, bucket }: Group, sharers: NodeStatus[]) => [
  shown(count),
  ...sharers.map(({ nodeId }) => (bucket?.byNode ? shown(shareOf(bucket, nodeId)) : '')),
];

interface Block {
  title: string;
  headings: string[];
  /** By row. */
  cells: string[][];
}

/** The groups that any row has, once each: values in their order, and then the sentinels. */
function columnGroups(breakdowns: Breakdown[]): Group[] {
  const all = breakdowns.flatMap((each) => (hasInner(each) ? [] : each.groupings.flat()));
  const groups = [...new Map(all.map((group) => [group.label, group])).values()];
  const values = groups.filter(({ isSentinel }) => !isSentinel);
  const isRanked = values.every(({ rank }) => rank !== undefined);
  if (isRanked) values.sort((a, b) => (a.rank ?? 0) - (b.rank ?? 0));
  return [...values, ...groups.filter(({ isSentinel }) => isSentinel)];
}

function blockOf(name: string, rows: Row[], nodes: NodeStatus[]): Block {
  const breakdowns = rows.map((row) => innerOf(row, name));
  const present = breakdowns.filter((breakdown) => breakdown !== undefined);
  const headingOf = ({ name: measure, nodeId }: Measure) => {
    const owner = nodes.find((node) => node.nodeId === nodeId);
    return owner ? `${measure}, ${owner.name}` : measure;
  };
  const measures = [...new Set(present.flatMap((each) => each.measures.map(headingOf)))];
  const groups = columnGroups(present);
  const sharers = sharersOf(groups, nodes);

  function cellsOf(breakdown: Breakdown): string[] {
    const measured = new Map(breakdown.measures.map((each) => [headingOf(each), each]));
    const listed = new Map(breakdown.groupings.flat().map((group) => [group.label, group]));
    return [
      ...measures.map((heading) => {
        const measure = measured.get(heading);
        return measure ? measureText(measure, forReading) : '';
      }),
      ...groups.flatMap(({ label, isSentinel }) => {
        const group = listed.get(label);
        if (group) return countCells(group, sharers);
        const unlisted = shown(breakdown.unlisted[isSentinel ? 'sentinels' : 'values']);
        return [unlisted, ...sharers.map(() => unlisted)];
      }),
    ];
  }

  const headings = [
    ...measures,
    ...groups.flatMap(({ label }) => [label, ...sharers.map((node) => `${label}, ${node.name}`)]),
  ];
  const cells = breakdowns.map((each) => (each ? cellsOf(each) : headings.map(() => '')));
  return { title: name, headings, cells };
}

function tablesOf(fields: string[], rows: Row[], unit: string, nodes: NodeStatus[]): Table[] {
  const names = [...new Set(rows.flatMap(({ group }) => group.inner.map(({ field }) => field)))];
  const sharers = sharersOf(
    rows.map(({ group }) => group),
    nodes,
  );
  const own: Block = {
    title: '',
    headings: [unit, ...sharers.map(({ name }) => name)],
    cells: rows.map(({ group }) => countCells(group, sharers)),
  };
  const blocks = [own, ...names.map((name) => blockOf(name, rows, nodes))];
  const titles = blocks.flatMap(({ title, headings }) => headings.map((_, i) => (i ? '' : title)));
  const table = {
    head: [
      ...(titles.some(Boolean) ? [[...fields.map(() => ''), ...titles]] : []),
      [...fields, ...blocks.flatMap(({ headings }) => headings)],
    ],
    rows: rows.map(({ labels }, i) => [
      ...labels,
      ...blocks.flatMap(({ cells }) => cells[i] ?? []),
    ]),
    textColumns: fields.map((_, i) => i),
  };

  const deeper = names.filter((name) => rows.some((row) => hasInner(innerOf(row, name))));
  const rowsUnder = (name: string) =>
    rows.flatMap((row) => {
      const groups = innerOf(row, name)?.groupings.flat() ?? [];
      return groups.map((group) => ({ labels: [...row.labels, group.label], group }));
    });
  return [
    table,
    ...deeper.flatMap((name) => tablesOf([...fields, name], rowsUnder(name), unit, nodes)),
  ];
}

/** `unit` says what is counted. Without inner aggregations, this is a plain list of the groups. */
export function groupTables(field: string, groups: Group[], unit: string, nodes: NodeStatus[]) {
  const rows = groups.map((group) => ({ labels: [group.label], group }));
  return tablesOf([field], rows, unit, nodes);
}
