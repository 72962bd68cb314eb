// The network's fields, as discovery finds them and the settings name and order them.
import { computed, signal } from '@preact/signals';
import type { Federation, FieldInfo } from 'crosstally';
import { namedFields, type Settings } from '../configuration.js';
import { dotted, labelFromName } from '../words/text.js';

export const isNumeric = ({ type }: FieldInfo): boolean => type === 'number' || type === 'date';

function discover(federation: Federation) {
  const state = signal({ fields: [] as FieldInfo[], loading: true });
  let current: AbortController | undefined;
  const start = () => {
    current?.abort();
    const { signal } = (current = new AbortController());
    const known = state.peek().fields;
    state.value = { fields: known, loading: true };
    const show = (fields: FieldInfo[], loading: boolean) => {
      // Facets must not come and go while the nodes are asked again.
      if (signal.aborted || (loading && known.length > 0)) return;
      state.value = { fields, loading };
    };
    federation.fields({ signal, onUpdate: (fields) => show(fields, true) }).then(
      (fields) => show(fields, false),
      // No node answered. The node panel says why for each.
      () => show([], false),
    );
  };
  federation.subscribe(start);
  start();
  const forget = () => (state.value = { fields: [], loading: true });
  return { discovery: state, refresh: start, forget };
}

export function createCatalogue(federation: Federation, settings: Settings) {
  const { discovery, refresh, forget } = discover(federation);
  const labels = new Map(
    Object.entries(settings.labels).map(([name, text]) => [dotted(name), text]),
  );
  const labelOf = (name: string) => labels.get(dotted(name)) ?? labelFromName(name);
  const collator = new Intl.Collator('en', { numeric: true });

  const found = computed(() => discovery.value.fields);
  const byName = computed(() => new Map(found.value.map((field) => [field.name, field])));
  const find = (name: string) => byName.value.get(name) ?? byName.value.get(dotted(name));
  const named = (names: string[]) => [...new Set(names.flatMap((name) => find(name) ?? []))];
  const hidden = computed(() => new Set(named(settings.hidden ?? [])));
  const listed = computed(() =>
    found.value
      .filter((field) => !hidden.value.has(field))
      .sort((a, b) => collator.compare(labelOf(a.name), labelOf(b.name))),
  );
  // With no settings, the fields that most nodes share come first.
  const countable = computed(() =>
    listed.value.filter(canBeCounted).sort((a, b) => b.nodes.length - a.nodes.length),
  );
  const likelyFacets = computed(() =>
    countable.value.filter((field) => !isNumeric(field) && !/(^|[._])(uu)?id$/i.test(field.name)),
  );
  const featured = computed(() =>
    settings.facets ? named(settings.facets).filter(canBeCounted) : likelyFacets.value.slice(0, 4),
  );
  const loading = computed(() => discovery.value.loading);
  /** The ids of the nodes whose fields are known. */
  const discovered = computed(() => new Set(found.value.flatMap((field) => field.nodes)));

  return {
    labelOf,
    isDate: (name: string) => find(name)?.type === 'date',
    /** The name under which discovery lists a field. */
    listedName: (name: string) => find(name)?.name ?? name,
    refresh,
    /** Drops the fields on show, which otherwise stay while the nodes are asked again. */
    forget,
    loading,
    discovered,
    byName,
    listed,
    /** The facets that start open. */
    featured,
    facets: computed(() => [...new Set([...featured.value, ...listed.value.filter(canBeCounted)])]),
    charts: computed(() => {
      if (settings.charts) return named(settings.charts).filter(canBeCounted);
      return [...countable.value.filter(isNumeric).slice(0, 2), ...featured.value].slice(0, 4);
    }),
    columns: computed(() =>
      settings.columns
        ? named(settings.columns)
        : [...new Set([...featured.value, ...listed.value])].slice(0, 6),
    ),
    /** Names in the settings that no node has, once every node has been heard. */
    unknownNames: computed(() => {
      if (loading.value || discovered.value.size < federation.nodes.length) return [];
      return namedFields(settings).filter((name) => !find(name));
    }),
  };
}

function canBeCounted({ type }: FieldInfo): boolean {
  return type !== 'text';
}

export type Catalogue = ReturnType<typeof createCatalogue>;
