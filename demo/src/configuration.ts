// Reads network.json: the federation's nodes, and the portal's own settings beside them.
import * as v from 'valibot';
import { dotted, messageOf } from './words/text.js';

// Fixed, as is everything read from it: nothing in the page's URL can choose who gets a token.
const file = 'network.json';

const text = v.pipe(v.string('must be text.'), v.trim(), v.nonEmpty('must not be empty.'));
const fieldNames = v.optional(
  v.pipe(
    v.array(text, 'must be a list of field names.'),
    v.transform((names) => [...new Set(names)]),
  ),
);
const webUrl = v.pipe(
  text,
  v.check((url) => /^https?:\/\//i.test(url) && URL.canParse(url), 'must be an http or https URL.'),
);
const secureUrl = v.pipe(
  webUrl,
  v.regex(/^(https:|http:\/\/(localhost|127\.0\.0\.1|\[::1\])([:/]|$))/i, 'must use https.'),
);

const isAnnotation = (key: string) => key === '$schema' || key.startsWith('x-');

function withoutAnnotations(value: unknown): unknown {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).filter(([key]) => !isAnnotation(key)));
}

const section = <Entries extends v.ObjectEntries>(entries: Entries) =>
  v.pipe(
    v.unknown(),
    v.transform(withoutAnnotations),
    v.strictObject(entries, ({ expected, received }) => {
      if (expected === 'never') return `is not a setting: use ${Object.keys(entries).join(', ')}.`;
      return received === 'undefined' ? 'is missing.' : 'must be an object.';
    }),
  );

const settingsSchema = section({
  title: v.optional(text, 'Federated search'),
  description: v.optional(text),
  recordName: v.optional(section({ one: text, many: text }), { one: 'record', many: 'records' }),
  labels: v.optional(v.record(text, text, 'must be an object of field names and labels.'), {}),
  facets: fieldNames,
  charts: fieldNames,
  columns: fieldNames,
  hidden: fieldNames,
  credit: v.optional(section({ text, url: v.optional(webUrl) })),
  signIn: v.optional(
    section({ authority: secureUrl, clientId: text, scope: v.optional(text, 'openid profile') }),
  ),
});

export type Settings = v.InferOutput<typeof settingsSchema>;

/** Every field that the settings name. */
export function namedFields(settings: Settings): string[] {
  const { facets = [], charts = [], columns = [], hidden = [], labels } = settings;
  return [...new Set([...facets, ...charts, ...columns, ...hidden, ...Object.keys(labels)])];
}

function refuse(problem: string, cause?: unknown): never {
  throw new Error(`${file} ${problem}`, { cause });
}

async function fetchBytes(cache: RequestCache): Promise<ArrayBuffer> {
  const response = await fetch(file, { cache }).catch((cause: unknown) =>
    refuse(`could not be fetched: ${messageOf(cause)}`, cause),
  );
  if (!response.ok) refuse(`could not be read: ${response.url} gave HTTP ${response.status}.`);
  return response.arrayBuffer();
}

function cameFromServer(): boolean {
  const timings = performance.getEntriesByName(new URL(file, location.href).href);
  return timings.some((timing) => (timing as PerformanceResourceTiming).transferSize > 0);
}

async function download(): Promise<string> {
  // The page preloads the file, which saves a round trip but may give an outdated cached copy.
  const preloaded = await fetchBytes('default').catch(() => undefined);
  const bytes = preloaded && cameFromServer() ? preloaded : await fetchBytes('no-cache');
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch (cause) {
    return refuse('is not UTF-8 text. Save it again with that encoding.', cause);
  }
}

function parse(source: string): unknown {
  if (source.trim() === '') refuse('is empty.');
  if (/^\s*</.test(source)) refuse('seems to be missing: the server sent a web page in its place.');
  try {
    return JSON.parse(source);
  } catch (cause) {
    const advice = 'JSON takes straight double quotes, and no comments or trailing commas.';
    return refuse(`is not valid JSON: ${messageOf(cause)}. ${advice}`, cause);
  }
}

/** The values of a node's setting, in whichever form the network is written. */
function everySetting(name: string, content: unknown): unknown[] {
  if (typeof content !== 'object' || content === null) return [];
  return Object.entries(content).flatMap(([key, value]: [string, unknown]) =>
    key === name ? [value] : everySetting(name, value),
  );
}

export async function loadConfiguration() {
  const source = await download();
  const content = parse(source);
  if (typeof content !== 'object' || content === null) refuse('must hold an object.');
  const given = v.safeParse(
    v.object({ portal: v.optional(settingsSchema, {}) }),
    Array.isArray(content) ? {} : content,
  );
  if (!given.success) {
    const [issue] = given.issues;
    refuse(`has a mistake: ${v.getDotPath(issue) ?? 'portal'} ${issue.message}`);
  }
  return {
    // The engine checks the rest. It takes the text, in which a key written twice still shows.
    network: source,
    settings: given.output.portal,
    hasDictionary: everySetting('dictionary', content).length > 0,
    /** The fields that some node's `valueMap` names. */
    remapped: new Set(
      everySetting('valueMap', content).flatMap((map) => Object.keys(map ?? {}).map(dotted)),
    ),
    /** The fields that some node's `textFields` names. */
    textFields: everySetting('textFields', content).flat().map(String),
  };
}

export type Configuration = Awaited<ReturnType<typeof loadConfiguration>>;
