// Filters in a URL, under the parameter that Arranger's portals use.
import { CrosstallyError } from '../client/errors.js';
import type { Sqon } from '../types/sqon.js';

const parameter = 'filters';

/** The URL with its `filters` parameter set, or removed. The rest of it stays. */
export function filtersToUrl(filters: Sqon | null | undefined, url: string | URL): string {
  const result = new URL(url);
  if (filters) result.searchParams.set(parameter, JSON.stringify(filters));
  else result.searchParams.delete(parameter);
  return result.href;
}

/** The filters in a URL, or null. A query checks their grammar. */
export function filtersFromUrl(url: string | URL): Sqon | null {
  const text = new URL(url).searchParams.get(parameter);
  try {
    return text ? (JSON.parse(text) as Sqon | null) : null;
  } catch (cause) {
    const message = 'The filters in the URL are not valid JSON: the link may have been cut short.';
    throw new CrosstallyError('invalid_request', message, { cause });
  }
}
