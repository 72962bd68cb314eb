// Matches as Algolia marks them: between tags, within the text.
import type { Highlight } from '../../types/search.js';
import type { SearchParameters } from './request.js';

// InstantSearch asks for this tag when it is going to escape the text itself.
const placeholder = '__ais-highlight__';

const entities: Record<string, string> = {
  '&': 'amp',
  '<': 'lt',
  '>': 'gt',
  '"': 'quot',
  "'": '#39',
};
const escapeHtml = (text: string) =>
  text.replace(/[&<>"']/g, (sign) => `&${entities[sign] ?? ''};`);

export function marked({ text, ranges }: Highlight, parameters: SearchParameters): string {
  const { highlightPreTag: open = '<em>', highlightPostTag: close = '</em>' } = parameters;
  const part = (from: number, to?: number) =>
    open === placeholder ? text.slice(from, to) : escapeHtml(text.slice(from, to));
  let result = '';
  let done = 0;
  for (const [start, end] of ranges) {
    if (start < done) continue;
    result += part(done, start) + open + part(start, end) + close;
    done = end;
  }
  return result + part(done);
}

/** A whole value, with the matches of those passages that lie in it. */
export function within(text: string, passages: Highlight[]): Highlight {
  const ranges = passages.flatMap((passage) => {
    const at = text.indexOf(passage.text);
    return at < 0
      ? []
      : passage.ranges.map(([start, end]): [number, number] => [at + start, at + end]);
  });
  return { text, ranges: ranges.sort(([a], [b]) => a - b) };
}

/** Where a facet's value holds the text that was looked for, case aside. */
export function containing(text: string, sought: string): Highlight {
  const match = new RegExp(sought.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'), 'iu').exec(text);
  return { text, ranges: match?.[0] ? [[match.index, match.index + match[0].length]] : [] };
}

/** At most so many words, about the first match. */
export function snippet({ text, ranges }: Highlight, length: number): Highlight {
  const words = [...text.matchAll(/\S+/g)];
  const matched = words.findLastIndex(({ index }) => index <= (ranges[0]?.[0] ?? 0));
  const first = Math.max(0, Math.min(matched - (length >> 1), words.length - length));
  const [from, to] = [words[first]?.index ?? 0, words[first + length]?.index ?? text.length];
  const lead = first > 0 ? '… ' : '';
  const shift = lead.length - from;
  return {
    text: lead + text.slice(from, to) + (to < text.length ? '…' : ''),
    ranges: ranges
      .filter(([start]) => start >= from && start < to)
      .map(([start, end]) => [start + shift, Math.min(end, to) + shift]),
  };
}
