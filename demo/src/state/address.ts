// What the user has chosen. It lives in the URL, so links, reloading and Back all work.
import { computed, signal } from '@preact/signals';
import { filtersFromUrl, filtersToUrl, normalizeFilters, type Sqon } from 'crosstally';
import { isWalkable } from '../words/clauses.js';
import { messageOf } from '../words/text.js';

export const views = ['overview', 'records', 'coverage'] as const;

export interface Choices {
  filters: Sqon | null;
  /** Node ids. Empty means all. */
  nodes: string[];
  view: (typeof views)[number];
  /** The records table's search, order (a field, with `-` before it for descending) and page. */
  text: string;
  sort: string;
  page: number;
}

function readFilters(url: URL): { filters: Sqon | null; problem?: string } {
  try {
    const filters = filtersFromUrl(url);
    const normal = normalizeFilters(filters);
    if (normal === null || isWalkable(normal)) return { filters: normal && filters };
    return { filters: null, problem: 'The filters in the URL are not a SQON filter.' };
  } catch (error) {
    return { filters: null, problem: messageOf(error) };
  }
}

function read(href: string): Choices & { problem?: string } {
  const url = new URL(href);
  const get = (name: string) => url.searchParams.get(name) ?? '';
  return {
    ...readFilters(url),
    nodes: url.searchParams.getAll('node'),
    view: views.find((view) => view === get('view')) ?? 'overview',
    text: get('q'),
    sort: get('sort'),
    page: /^[1-9]\d{0,8}$/.test(get('page')) ? Number(get('page')) : 1,
  };
}

function write({ filters, nodes, view, text, sort, page }: Choices): string {
  const url = new URL(filtersToUrl(filters, location.origin + location.pathname));
  const { searchParams } = url;
  for (const node of nodes) searchParams.append('node', node);
  if (view !== 'overview') searchParams.set('view', view);
  if (text) searchParams.set('q', text);
  if (sort) searchParams.set('sort', sort);
  if (page > 1) searchParams.set('page', String(page));
  return url.href;
}

export function createAddress() {
  const href = signal(location.href);
  const choices = computed(() => read(href.value));
  addEventListener('popstate', () => (href.value = location.href));

  // As text, so that a change of view or page does not count as a change of scope.
  const scopeText = computed(() => {
    const { filters, nodes, problem } = choices.value;
    return problem ? undefined : JSON.stringify({ filters, nodesFilter: nodes });
  });

  /** The URL after these changes. Any change leads back to the first page. */
  const linkTo = (changes: Partial<Choices>) => write({ ...choices.value, page: 1, ...changes });

  return {
    choices,
    linkTo,
    includes(nodeId: string) {
      const { nodes } = choices.value;
      return nodes.length === 0 || nodes.includes(nodeId);
    },
    /** Which records are wanted. Undefined if the URL's filter is broken: nothing is counted then. */
    scope: computed(() =>
      scopeText.value === undefined
        ? undefined
        : (JSON.parse(scopeText.value) as { filters: Sqon | null; nodesFilter: string[] }),
    ),
    go(changes: Partial<Choices>) {
      const next = linkTo(changes);
      if (next !== location.href) history.pushState(null, '', next);
      href.value = next;
    },
  };
}

export type Address = ReturnType<typeof createAddress>;
