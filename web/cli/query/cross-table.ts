// Groups with inner aggregations as one table: a row for each group, and a column for each inner
// value or measure. A third level is laid out as further rows.
import type { NodeStatus } from 'crosstally';
import type { Table } from '../output/table.js';
import type { Breakdown, Group } from './breakdown.js';
import { countText, forReading, measureText, shareOf, type Count } from './figures.js';

interface Row {
  labels: string[];
  group: Group;
}

const shown = (count: Count) => countText(count, forReading);
const innerOf = ({ group }: Row, name: string) => group.inner.find(({ field }) => field === name);
const hasInner = (breakdown?: Breakdown) =>
  !!breakdown?.groupings.flat().some(({ inner }) => inner.length > 0);

/** The labels of all the lists, each new one after the label that it follows in its own list. */
function mergeLabels(lists: string[][]): string[] {
  const merged: string[] = [];
  const known = new Set<string>();
  for (const list of lists) {
    list.forEach((label, i) => {
      if (known.has(label)) return;
      known.add(label);
      merged.splice(i === 0 ? 0 : merged.lastIndexOf(list[i - 1] ?? '') + 1, 0, label);
    });
  }
  return merged;
}

/** A group's cells by their headings: its count, and each node's share if that was asked for. */
const cellsOfGroup = (heading: string, { count, bucket }: Group, nodes: NodeStatus[]) => [
  [heading, shown(count)] as const,
  ...nodes.flatMap(({ nodeId, name }) =>
    bucket?.byNode ? [[`${heading}, ${name}`, shown(shareOf(bucket, nodeId))] as const] : [],
  ),
];

interface Block {
  title: string;
  headings: string[];
  /** By row. */
  cells: string[][];
}

function blockOf(name: string, rows: Row[], nodes: NodeStatus[]): Block {
  const parts = rows.map((row) => {
    const breakdown = innerOf(row, name);
    const groups = hasInner(breakdown) ? [] : (breakdown?.groupings.flat() ?? []);
    const cellsOf = (isSentinel: boolean) =>
      new Map(
        groups
          .filter((group) => group.isSentinel === isSentinel)
          .flatMap((group) => cellsOfGroup(group.label, group, nodes)),
      );
    const measures = breakdown?.measures.map((measure) => {
      const owner = nodes.find(({ nodeId }) => nodeId === measure.nodeId)?.name;
      const heading = owner === undefined ? measure.name : `${measure.name}, ${owner}`;
      return [heading, measureText(measure, forReading)] as const;
    });
    return { breakdown, measures: new Map(measures), values: cellsOf(false), sentinels: cellsOf(true) };
  });

  const columns = (['measures', 'values', 'sentinels'] as const).flatMap((kind) =>
    mergeLabels(parts.map((part) => [...part[kind].keys()])).map((heading) => ({ kind, heading })),
  );
  const cells = parts.map(({ breakdown, ...part }) =>
    columns.map(({ kind, heading }) => {
      const unlisted = kind !== 'measures' && breakdown?.unlisted[kind];
      return part[kind].get(heading) ?? (unlisted ? shown(unlisted) : '');
    }),
  );
  return { title: name, headings: columns.map(({ heading }) => heading), cells };
}

function tablesOf(fields: string[], rows: Row[], unit: string, nodes: NodeStatus[]): Table[] {
  const names = [...new Set(rows.flatMap(({ group }) => group.inner.map(({ field }) => field)))];
  const sharers = rows.some(({ group }) => group.bucket?.byNode) ? nodes : [];
  const own: Block = {
    title: '',
    headings: [unit, ...sharers.map(({ name }) => name)],
    cells: rows.map(({ group: { count, bucket } }) => [
      shown(count),
      ...sharers.map(({ nodeId }) => (bucket?.byNode ? shown(shareOf(bucket, nodeId)) : '')),
    ]),
  };
  const blocks = [own, ...names.map((name) => blockOf(name, rows, nodes))];
  const titles = blocks.flatMap(({ title, headings }) => headings.map((_, i) => (i ? '' : title)));
  const table = {
    head: [
      ...(titles.some(Boolean) ? [[...fields.map(() => ''), ...titles]] : []),
      [...fields, ...blocks.flatMap(({ headings }) => headings)],
    ],
    rows: rows.map(({ labels }, i) => [...labels, ...blocks.flatMap(({ cells }) => cells[i] ?? [])]),
    textColumns: fields.map((_, i) => i),
  };

  const deeper = names.filter((name) => rows.some((row) => hasInner(innerOf(row, name))));
  const rowsUnder = (name: string) =>
    rows.flatMap((row) => {
      const groups = innerOf(row, name)?.groupings.flat() ?? [];
      return groups.map((group) => ({ labels: [...row.labels, group.label], group }));
    });
  return [table, ...deeper.flatMap((name) => tablesOf([...fields, name], rowsUnder(name), unit, nodes))];
}

/** `unit` says what is counted. Without inner aggregations, this is a plain list of the groups. */
export function groupTables(field: string, groups: Group[], unit: string, nodes: NodeStatus[]) {
  const rows = groups.map((group) => ({ labels: [group.label], group }));
  return tablesOf([field], rows, unit, nodes);
}
