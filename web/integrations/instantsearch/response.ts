// Results in the shapes of Algolia's replies.
import type { FieldValue, Highlight, Hit, SearchResult } from '../../types/search.js';
import { recordOf } from '../record.js';
import { statusOf } from '../shortfall.js';
import { containing, marked, snippet, within } from './highlight.js';
import { defaultHitsPerPage, type SearchParameters } from './request.js';

// `search` reaches no further by offset.
const deepestHit = 10_000;
const defaultSnippetWords = 10;

function hitOf(
  { nodeId, id, score, fields, highlights = {}, paths }: Hit,
  parameters: SearchParameters,
) {
  const passages = new Map(Object.entries(highlights));
  function entry(name: string, cut = (whole: Highlight) => whole) {
    const describe = (value: FieldValue | null | undefined) => {
      if (value === null) return null;
      const shown = cut(within(String(value), passages.get(name) ?? []));
      const matchedWords = shown.ranges.map(([start, end]) => shown.text.slice(start, end));
      const matchLevel = matchedWords.length > 0 ? 'full' : 'none';
      return { value: marked(shown, parameters), matchLevel, matchedWords };
    };
    const stored = fields[name];
    return [name, Array.isArray(stored) ? stored.map(describe) : describe(stored)] as const;
  }

  const names = Object.keys(fields);
  const snippets = (parameters.attributesToSnippet ?? []).flatMap((attribute) => {
    const [wanted, words = defaultSnippetWords] = attribute.split(':');
    return names
      .filter((name) => wanted === '*' || wanted === name)
      .map((name) => entry(name, (whole) => snippet(whole, Number(words))));
  });
  return {
    ...recordOf(Object.entries(fields), paths),
    // Ids are unique only within a node.
    objectID: fields.objectID?.toString() ?? `${encodeURIComponent(nodeId)}/${id}`,
    _nodeId: nodeId,
    _score: score,
    _highlightResult: recordOf(
      names.map((name) => entry(name)),
      paths,
    ),
    _snippetResult: recordOf(snippets, paths),
  };
}

export function responseOf(
  result: SearchResult,
  index: string,
  parameters: SearchParameters,
): object {
  const { query = '', page = 0, hitsPerPage = defaultHitsPerPage } = parameters;
  const status = statusOf([result]);
  const facets = Object.entries(result.aggregations);
  const pages = Math.min(
    Math.ceil(result.totalCount / hitsPerPage),
    Math.floor(deepestHit / hitsPerPage),
  );
  return {
    index,
    query,
    params: '',
    page,
    hitsPerPage,
    hits: result.hits.map((hit) => hitOf(hit, parameters)),
    // As in the facets, count-only nodes are in the total, though not in the pages.
    nbHits: result.total,
    nbPages: hitsPerPage > 0 ? pages : 0,
    facets: Object.fromEntries(
      facets.map(([name, { buckets = [] }]) => [
        name,
        Object.fromEntries(buckets.map(({ key, doc_count }) => [key, doc_count])),
      ]),
    ),
    facets_stats: Object.fromEntries(
      facets.flatMap(([name, { stats }]) => (stats?.count ? [[name, stats]] : [])),
    ),
    // The dynamicWidgets widget shows the facets that are named here.
    renderingContent: { facetOrdering: { facets: { order: facets.map(([name]) => name) } } },
    exhaustive: { nbHits: result.exact, facetsCount: status.complete },
    exhaustiveNbHits: result.exact,
    exhaustiveFacetsCount: status.complete,
    processingTimeMS: Math.round(result.tookMs),
  };
}

export function facetResponseOf(result: SearchResult, parameters: SearchParameters): object {
  const status = statusOf([result]);
  const [{ buckets = [] } = {}] = Object.values(result.aggregations);
  return {
    facetHits: buckets.map(({ key, doc_count }) => ({
      value: key,
      highlighted: marked(containing(key, parameters.facetQuery ?? ''), parameters),
      count: doc_count,
    })),
    exhaustiveFacetsCount: status.complete,
    processingTimeMS: Math.round(result.tookMs),
    crosstally: status,
  };
}
