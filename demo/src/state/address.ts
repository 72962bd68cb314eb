// What the user has chosen. It lives in the URL, so links, reloading and Back all work.
import { computed, signal } from '@preact/signals';
import { filtersFromUrl, filtersToUrl, normalizeFilters, type Sqon } from 'crosstally';
import * as v from 'valibot';
import { cohortSchema, type Cohort } from '../cohorts/cohort.js';
import { isFilter } from '../words/clauses.js';
import { messageOf } from '../words/text.js';

export const views = [
  'overview',
  'cohort',
  'table',
  'summary',
  'overlap',
  'records',
  'coverage',
] as const;

// A link without `v` is of version 1, which has only these parameters and views.
const version = 2;
const firstParameters = ['filters', 'node', 'view', 'q', 'sort', 'page'];
const firstViews = ['overview', 'records', 'coverage'];

export interface Choices {
  filters: Sqon | null;
  /** Node ids. Empty means all. */
  nodes: string[];
  /** The entity that is counted. Empty means records. */
  count: string;
  view: (typeof views)[number];
  /** The cross-table's fields, and what its percentages are of. */
  rows: string;
  columns: string;
  percent: 'row' | 'column' | '';
  /** The summary table's fields, and its columns: `node`, `cohort` or `field:NAME`. */
  fields: string[];
  by: string;
  /** Those being compared. They are in the link whole, since its reader has not saved them. */
  cohorts: Cohort[];
  /** The records table's fields, search, order (a field, with `-` before it for descending) and page. */
  listed: string[];
  text: string;
  sort: string;
  page: number;
}

const cohortsSchema = v.array(v.pipe(v.string(), v.parseJson(), cohortSchema));

function readFilters(url: URL): Pick<Choices, 'filters' | 'cohorts'> & { problem?: string } {
  try {
    if (Number(url.searchParams.get('v')) > version) {
      throw new Error('The link is from a later version of the portal.');
    }
    const filters = filtersFromUrl(url);
    if (!isFilter(filters)) throw new Error('The filters in the URL are not a SQON filter.');
    const cohorts = v.safeParse(cohortsSchema, url.searchParams.getAll('cohort'));
    if (!cohorts.success) throw new Error('A cohort in the link is damaged, or was cut short.');
    return { filters: normalizeFilters(filters) && filters, cohorts: cohorts.output };
  } catch (error) {
    return { filters: null, cohorts: [], problem: messageOf(error) };
  }
}

function read(href: string): Choices & { problem?: string } {
  const url = new URL(href);
  const get = (name: string) => url.searchParams.get(name) ?? '';
  const getAll = (name: string) => [...new Set(url.searchParams.getAll(name))];
  return {
    ...readFilters(url),
    nodes: getAll('node'),
    count: get('count'),
    view: views.find((view) => view === get('view')) ?? 'overview',
    rows: get('rows'),
    columns: get('columns'),
    percent: (['row', 'column'] as const).find((each) => each === get('percent')) ?? '',
    fields: getAll('field'),
    by: get('by'),
    listed: getAll('show'),
    text: get('q'),
    sort: get('sort'),
    page: /^[1-9]\d{0,8}$/.test(get('page')) ? Number(get('page')) : 1,
  };
}

function write(choices: Choices): string {
  const { filters, nodes, count, view, rows, columns, percent, fields, by, cohorts } = choices;
  const url = new URL(filtersToUrl(filters, location.origin + location.pathname));
  const { searchParams } = url;
  const parameters = {
    node: nodes,
    count,
    view: view === 'overview' ? '' : view,
    rows,
    columns,
    percent,
    field: fields,
    by,
    cohort: cohorts.map((cohort) => JSON.stringify(cohort)),
    show: choices.listed,
    q: choices.text,
    sort: choices.sort,
    page: choices.page > 1 ? String(choices.page) : '',
  };
  for (const [name, values] of Object.entries(parameters)) {
    for (const value of [values].flat()) if (value) searchParams.append(name, value);
  }
  const fitsFirst =
    firstViews.includes(view) &&
    [...searchParams.keys()].every((name) => firstParameters.includes(name));
  if (!fitsFirst) searchParams.set('v', String(version));
  return url.href;
}

/** The link that opens a cohort, with nothing else that this visitor has chosen. */
export const cohortLink = (cohort: Cohort): string =>
  write({
    ...read(location.origin),
    filters: cohort.filters,
    count: cohort.count ?? '',
    view: 'cohort',
  });

export interface Scope {
  filters: Sqon | null;
  nodesFilter: string[];
  count: string | null;
}

/** A link to a view that is not `offered` leads to the overview. */
export function createAddress(offered: Choices['view'][]) {
  const href = signal(location.href);
  const choices = computed((): ReturnType<typeof read> => {
    const linked = read(href.value);
    return offered.includes(linked.view) ? linked : { ...linked, view: 'overview' };
  });
  addEventListener('popstate', () => (href.value = location.href));

  // As text, so that a change of view or page does not count as a change of scope.
  const scopeText = computed(() => {
    const { filters, nodes, count, problem } = choices.value;
    return problem
      ? undefined
      : JSON.stringify({ filters, nodesFilter: nodes, count: count || null });
  });

  /** The URL after these changes. Any change leads back to the first page. */
  const linkTo = (changes: Partial<Choices>) => write({ ...choices.value, page: 1, ...changes });

  return {
    offered,
    choices,
    linkTo,
    includes(nodeId: string) {
      const { nodes } = choices.value;
      return nodes.length === 0 || nodes.includes(nodeId);
    },
    /** Which records are wanted. Undefined if the URL's filter is broken: nothing is counted then. */
    scope: computed(() =>
      scopeText.value === undefined ? undefined : (JSON.parse(scopeText.value) as Scope),
    ),
    go(changes: Partial<Choices>) {
      const next = linkTo(changes);
      if (next !== location.href) history.pushState(null, '', next);
      href.value = next;
    },
  };
}

export type Address = ReturnType<typeof createAddress>;
