// Everything that the views share.
import { batch, computed, signal } from '@preact/signals';
import { filteredFields, type EntityInfo, type Federation, type NodeInfo } from 'crosstally';
import { createContext, type ComponentType } from 'preact';
import { useContext } from 'preact/hooks';
import type { Account } from '../account.js';
import { createSavedCohorts } from '../cohorts/saved.js';
import type { Configuration } from '../configuration.js';
import { crossAggregations, crossAxes } from '../tables/cross-table.js';
import { summaryAggregations, summaryPlan } from '../tables/summary-table.js';
import { hasAnswered, ownValue } from '../words/figures.js';
import { dotted, inSentence, labelFromName } from '../words/text.js';
import { createAddress, views } from './address.js';
import { aggregationsFor, holdsIds, type ListChoice } from './aggregations.js';
import { createCatalogue } from './catalogue.js';
import { createCounts } from './counts.js';
import { createNodeLinks } from './node-links.js';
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

function entityWords({ name, label }: EntityInfo) {
  const one = inSentence(labelFromName(name));
  return { one, many: label ? inSentence(label) : one.replace(/s?$/, 's') };
}

export function createPortal(parts: Parts) {
  const { federation, settings, account } = parts;
  const hasRecords = federation.nodes.some((node) => node.records);
  const address = createAddress(views.filter((view) => view !== 'records' || hasRecords));
  const catalogue = createCatalogue(federation, settings, parts.hasDictionary);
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
  const tableAggregations = computed(() => {
    const choices = address.choices.value;
    const axes = choices.view === 'table' && crossAxes(choices, catalogue);
    if (axes) return crossAggregations(axes);
    const isSummary = choices.view === 'summary' && choices.by !== 'cohort';
    return isSummary ? summaryAggregations(summaryPlan(choices, catalogue)) : {};
  });
  const onScreen = computed(
    () => (address.choices.value.view === 'overview' ? shown : openFacets).value,
  );
  const wanted = computed(() => ({
    ...aggregationsFor(onScreen.value, lists.value, filters.value),
    ...tableAggregations.value,
  }));
  const counts = createCounts(federation, address, wanted);
  // Each field is judged once, since a narrow filter can make any values look unique.
  const judged = new Set<string>();
  counts.subscribe(({ result, isKnown }) => {
    if (settings.facets || !isKnown || !result) return;
    for (const { name, values } of catalogue.featured.peek()) {
      const aggregation = ownValue(result.aggregations, name);
      if (!aggregation || values || judged.has(name)) continue;
      if (result.complete) judged.add(name);
      if (holdsIds(aggregation)) catalogue.noteIdentifying(name);
    }
  });
  const wordsFor = (count: string) => {
    const entity = federation.entities.find(({ name }) => name === count);
    return entity ? entityWords(entity) : settings.recordName;
  };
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
    /** The open facets and the charts. */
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
    linkToNode: createNodeLinks(federation, filters),
    saved: createSavedCohorts(account, settings.signIn?.authority),
    /** The words for an entity, or without one for records. */
    wordsFor,
    /** The word for what is counted. */
    recordsWord: (count?: number) =>
      wordsFor(address.choices.value.count)[count === 1 ? 'one' : 'many'],
  };
}

export type Portal = ReturnType<typeof createPortal>;

export const PortalContext = createContext<Portal | undefined>(undefined);

export function usePortal(): Portal {
  const portal = useContext(PortalContext);
  if (!portal) throw new Error('This view must be inside a PortalContext.');
  return portal;
}
