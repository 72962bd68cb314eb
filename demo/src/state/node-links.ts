// Links to the nodes' own portals, with the filter in each node's own terms where that can be had.
import { effect, signal, type ReadonlySignal } from '@preact/signals';
import {
  filtersToUrl,
  type Federation,
  type NodeFilters,
  type NodeInfo,
  type Sqon,
} from 'crosstally';
import { usesHas } from '../filters/membership.js';
import { ownValue } from '../words/figures.js';

interface NodeLink {
  href: string;
  hasFilter: boolean;
  /** It lacks the filter for good, and not only until that has been translated. */
  cannotFilter: boolean;
}

export function createNodeLinks(federation: Federation, filters: ReadonlySignal<Sqon | null>) {
  const translated = signal<{ from: Sqon | null; byNode: NodeFilters }>();
  // A new object for each retry or new user, which has the filter translated again.
  const wanted = signal({ filters });
  federation.subscribe(() => (wanted.value = { filters }));

  if (federation.nodes.some(({ portalUrl }) => portalUrl)) {
    effect(() => {
      const from = wanted.value.filters.value;
      if (usesHas(from)) return;
      const controller = new AbortController();
      federation.nodeFilters(from, controller).then(
        (byNode) => (translated.value = { from, byNode }),
        // The page's own query reports a faulty filter.
        () => undefined,
      );
      return () => controller.abort();
    });
  }

  return ({ nodeId, portalUrl }: NodeInfo): NodeLink | undefined => {
    if (!portalUrl) return undefined;
    const { from = null, byNode = {} } = translated.value ?? {};
    const own = ownValue(byNode, nodeId);
    const isCurrent = from === filters.value;
    if (own && isCurrent)
      return { href: filtersToUrl(own, portalUrl), hasFilter: true, cannotFilter: false };
    const hasFilter = filters.value === null || (own === null && isCurrent);
    const cannotFilter =
      !hasFilter && (usesHas(filters.value) || (from !== null && own === undefined));
    return { href: portalUrl, hasFilter, cannotFilter };
  };
}
