// Everything that the views share.
import { batch, computed, signal } from '@preact/signals';
import { filteredFields, type Federation, type NodeInfo } from 'crosstally';
import { createContext, type ComponentType } from 'preact';
import { useContext } from 'preact/hooks';
import type { Account } from '../account.js';
import type { Configuration } from '../configuration.js';
import { hasAnswered } from '../words/figures.js';
import { dotted } from '../words/text.js';
import { createAddress } from './address.js';
import { aggregationsFor, type ListChoice } from './aggregations.js';
import { createCatalogue } from './catalogue.js';
import { createCounts } from './counts.js';
import { createRecovery } from './recovery.js';

export interface Additions {
  /** Shown in each row of the node panel. */
  NodeControls?: ComponentType<{ node: NodeInfo }>;
}

interface Parts extends Additions, Omit<Configuration, 'network'> {
  federation: Federation;
  account: Account | undefined;
}

// These show on light and dark pages. More could not be told apart, so a larger network gets one.
const soleColour = '#3b78e0';
const palette = [
  ...[soleColour, '#f0973a', '#22a795', '#b565c9', '#dc5a62', '#6fc0ea'],
  ...['#a3a032', '#8d6e52', '#f09cc0', '#6a5fd0', '#7cc46a', '#8792a2'],
];

export function createPortal(parts: Parts) {
  const { federation, settings, account } = parts;
  const address = createAddress();
  const catalogue = createCatalogue(federation, settings);
  // When the user changes, the last one's counts and fields must go, even the greyed-out ones.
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
  const filtered = computed(() => filteredFields(filters.value).map(catalogue.listedName));

  const toggled = signal<ReadonlyMap<string, boolean>>(new Map());
  const startsOpen = new Set(filtered.peek().map(dotted));
  const openFacets = computed(() =>
    catalogue.facets.value.filter(
      (field) =>
        toggled.value.get(field.name) ??
        (startsOpen.has(dotted(field.name)) || catalogue.featured.value.includes(field)),
    ),
  );
  const shown = computed(() => [...new Set([...openFacets.value, ...catalogue.charts.value])]);
  const lists = signal<ReadonlyMap<string, ListChoice>>(new Map());
  const wanted = computed(() => aggregationsFor(shown.value, lists.value, filters.value));
  const counts = createCounts(federation, address, wanted);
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
    setList: (name: string, list: ListChoice) => {
      lists.value = new Map(lists.peek()).set(name, list);
    },
    /** Bars show each node's share in its own colour. */
    isStacked,
    colourOf: (nodeId = '') => colours.get(nodeId) ?? soleColour,
    nameOf: (nodeId: string) => names.get(nodeId) ?? nodeId,
    recordsWord: (count?: number) => settings.recordName[count === 1 ? 'one' : 'many'],
  };
}

export type Portal = ReturnType<typeof createPortal>;

export const PortalContext = createContext<Portal | undefined>(undefined);

export function usePortal(): Portal {
  const portal = useContext(PortalContext);
  if (!portal) throw new Error('This view must be inside a PortalContext.');
  return portal;
}
