// Everything that the views share.
import { batch, computed, signal } from '@preact/signals';
import type { Aggregation, Federation, NodeInfo, QueryResult } from 'crosstally';
import { createContext, type ComponentType } from 'preact';
import { useContext } from 'preact/hooks';
import type { Account } from '../account.js';
import type { Configuration } from '../configuration.js';
import { fieldsIn } from '../words/clauses.js';
import { certaintyOfPart, hasAnswered, type Certainty } from '../words/figures.js';
import { createAddress } from './address.js';
import { createCatalogue } from './catalogue.js';
import { createCounts, type Reading } from './counts.js';
import { createRecovery } from './recovery.js';

export interface Additions {
  /** Shown in each row of the node panel. */
  NodeControls?: ComponentType<{ node: NodeInfo }>;
}

interface Parts extends Additions, Omit<Configuration, 'network'> {
  federation: Federation;
  account: Account | undefined;
}

// Each stands out on light and on dark. No eye tells more apart, so a larger network has one colour.
const soleColour = '#3b78e0';
const palette = [
  ...[soleColour, '#f0973a', '#22a795', '#b565c9', '#dc5a62', '#6fc0ea'],
  ...['#a3a032', '#8d6e52', '#f09cc0', '#6a5fd0', '#7cc46a', '#8792a2'],
];

export function createPortal(parts: Parts) {
  const { federation, settings, account, remapped } = parts;
  const address = createAddress();
  const catalogue = createCatalogue(federation, settings);
  // One user's counts and fields must not be on show, even as a placeholder, for the next.
  let userId = account?.user.peek()?.id;
  account?.user.subscribe((user) => {
    if (user?.id === userId) return;
    userId = user?.id;
    batch(() => {
      catalogue.forget();
      federation.clearCache();
    });
  });

  const filters = computed(() => address.scope.value?.filters ?? null);
  const filtered = computed(() => fieldsIn(filters.value));

  const toggled = signal<ReadonlyMap<string, boolean>>(new Map());
  const startsOpen = new Set(filtered.peek());
  const openFacets = computed(() =>
    catalogue.facets.value.filter(
      (field) =>
        toggled.value.get(field.name) ??
        (startsOpen.has(field.name) || catalogue.featured.value.includes(field)),
    ),
  );
  const shown = computed(() => [...new Set([...openFacets.value, ...catalogue.charts.value])]);
  const counts = createCounts(federation, address, shown);
  const reportNodes = createRecovery(federation);
  counts.subscribe(({ nodes, loading }) => {
    if (!loading) reportNodes(counts, nodes);
  });
  // A node that was down at first may bring fields of its own.
  counts.subscribe(({ nodes = [], loading }) => {
    if (loading || catalogue.loading.peek()) return;
    const known = catalogue.discovered.peek();
    if (nodes.some((node) => hasAnswered(node) && !known.has(node.nodeId))) catalogue.refresh();
  });
  const names = new Map(federation.nodes.map(({ nodeId, name }) => [nodeId, name]));
  const isStacked = federation.nodes.length <= palette.length;
  const colours = new Map(isStacked ? federation.nodes.map((n, i) => [n.nodeId, palette[i]]) : []);

  return {
    ...parts,
    address,
    catalogue,
    filters,
    /** The fields that the filter names. */
    filtered,
    openFacets,
    /** The fields that are counted: the open facets and the charts. */
    shown,
    counts,
    reportNodes,
    setOpen: (name: string, isOpen: boolean) => {
      toggled.value = new Map(toggled.value).set(name, isOpen);
    },
    /** Bars show each node's share in its own colour. */
    isStacked,
    colourOf: (nodeId = '') => colours.get(nodeId) ?? soleColour,
    nameOf: (nodeId: string) => names.get(nodeId) ?? nodeId,
    recordsWord: (count?: number) => settings.recordName[count === 1 ? 'one' : 'many'],
    /** One field's part of a reading. */
    partOf: ({ result, certainty }: Reading<QueryResult>, name: string): Part => {
      const has = result && Object.hasOwn(result.aggregations, name);
      const aggregation = has ? result.aggregations[name] : undefined;
      if (!aggregation) return { certainty: 'unknown' };
      const mayOvercount = remapped.has(name);
      return {
        aggregation,
        certainty: certaintyOfPart(certainty, aggregation.exact, mayOvercount),
      };
    },
  };
}

export interface Part {
  aggregation?: Aggregation;
  certainty: Certainty;
}

export type Portal = ReturnType<typeof createPortal>;

export const PortalContext = createContext<Portal | undefined>(undefined);

export function usePortal(): Portal {
  const portal = useContext(PortalContext);
  if (!portal) throw new Error('This view must be inside a PortalContext.');
  return portal;
}
