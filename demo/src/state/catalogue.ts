// The network's fields, as discovery finds them and the settings name and order them.
import { computed, signal } from '@preact/signals';
import type { Federation, FieldInfo } from 'crosstally';
import { namedFields, type Settings } from '../configuration.js';
import { dotted, labelFromName } from '../words/text.js';

export const isNumeric = ({ type }: FieldInfo): boolean => type === 'number' || type === 'date';

/** The dictionary's groups, as they first occur. Fields in none are under an empty name. */
export function byGroup(fields: FieldInfo[]): [group: string, members: FieldInfo[]][] {
  const groups = new Set(fields.map(({ group = '' }) => group));
  return [...groups].map((name) => [name, fields.filter(({ group = '' }) => group === name)]);
}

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

export function createCatalogue(
  federation: Federation,
  settings: Settings,
  hasDictionary: boolean,
) {
  const { discovery, refresh, forget } = discover(federation);
  const labels = new Map(
    Object.entries(settings.labels).map(([name, text]) => [dotted(name), text]),
  );
  const collator = new Intl.Collator('en', { numeric: true });

  const found = computed(() => discovery.value.fields);
  const byName = computed(() => new Map(found.value.map((field) => [field.name, field])));
  const find = (name: string) => byName.value.get(name) ?? byName.value.get(dotted(name));
  const labelOf = (name: string) => labels.get(dotted(name)) ?? ownLabel(name, find(name));
  const named = (names: string[]) => [...new Set(names.flatMap((name) => find(name) ?? []))];
  const hidden = computed(() => new Set(named(settings.hidden ?? [])));
  const listed = computed(() => {
    const fields = found.value.filter((field) => !hidden.value.has(field));
    if (hasDictionary) return fields;
    return fields.sort((a, b) => collator.compare(labelOf(a.name), labelOf(b.name)));
  });
  const countable = computed(() => listed.value.filter(canBeCounted));

  const identifying = signal(federation.entities.flatMap(({ id }) => id ?? []));
  const isIdLike = ({ name }: FieldInfo) =>
    hasIdName(name) || named(identifying.value).some((id) => id.name === name);
  // With no settings, the fields that most nodes share come first.
  const likely = computed(() =>
    countable.value
      .filter((field) => !isIdLike(field))
      .sort((a, b) => b.nodes.length - a.nodes.length),
  );
  const featured = computed(() =>
    settings.facets
      ? named(settings.facets).filter(canBeCounted)
      : likely.value.filter((field) => !isNumeric(field)).slice(0, 4),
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
    facets: computed(() => [...new Set([...featured.value, ...countable.value])]),
    countable,
    named,
    findCountable: (name: string) => named([name]).find(canBeCounted),
    /** The fields that a new cross-table starts with, those with a short list of values first. */
    likelyGroups: computed(() => {
      const fields = [...new Set([...featured.value, ...likely.value])].filter(
        (f) => !isNumeric(f),
      );
      return [
        ...fields.filter(({ values }) => values),
        ...fields.filter(({ values }) => !values),
        ...likely.value,
      ];
    }),
    /** Keeps a field whose values turn out to be ids from opening by itself. */
    noteIdentifying: (name: string) => (identifying.value = [...identifying.peek(), name]),
    charts: computed(() => {
      if (settings.charts) return named(settings.charts).filter(canBeCounted);
      return [...likely.value.filter(isNumeric).slice(0, 2), ...featured.value].slice(0, 4);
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

function ownLabel(name: string, field?: FieldInfo): string {
  const label = field?.label ?? labelFromName(name);
  return field?.unit && !label.includes(`(${field.unit}`) ? `${label} (${field.unit})` : label;
}

const idWords =
  /(^| )(ids?|[gu]uid|identifier|barcode|accession|mrn|md5(sum)?|checksum|url|email)( \w{1,3}| number)?$/i;

/** Such as `donor_id`, `Patient ID`, `sampleUUID` and `id.keyword`. */
const hasIdName = (name: string): boolean =>
  idWords.test(
    name
      .replace(/\.keyword$/, '')
      .replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2')
      .replace(/[\s._-]+/g, ' ')
      .trim(),
  );

function canBeCounted({ type }: FieldInfo): boolean {
  return type !== 'text';
}

export type Catalogue = ReturnType<typeof createCatalogue>;
