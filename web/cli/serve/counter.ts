// One version of the file, in an index that masks its own counts.
// The other half is include/crosstally/served/node.hpp.
import { createHash } from 'node:crypto';
import embedded from 'crosstally-modules/served.js';
import { LRUCache } from 'lru-cache';
import { decode } from '../../engine/text.js';
import { Engine } from '../../local/engine.js';
import { load } from '../../local/load.js';
import type { Domain, LoadOptions, LoadReport, LoadSource } from '../../local/types.js';
import { breakWords } from '../../local/words.js';
import type { FieldInfo } from '../../types/counts.js';
import type { AnswerHit, HitsProbe } from '../../types/plan.js';

export interface CounterOptions {
  domain?: Domain;
  load?: LoadOptions;
  /** The fields on offer. By default, all. */
  fields?: string[];
  /** The field that tells people apart, or false if each row is one. By default it is guessed. */
  person?: string | false;
  /** A count that rests on fewer people is hidden. 0 hides none. */
  below: number;
  /** 1 rounds none. */
  roundTo: number;
  records: boolean;
}

export interface OfferedField extends Pick<FieldInfo, 'name' | 'type'> {
  isWhole: boolean;
  isEmpty: boolean;
  hasLists: boolean;
  isIdentifier: boolean;
}

export interface OfferReport {
  fields: OfferedField[];
  /** Those that are kept back, as too few people have them. */
  rareFields: string[];
  person?: string;
  /** The most rows that a hidden count may stand for. */
  hiddenAtMost: number;
}

export interface Bucket {
  key: string;
  doc_count: number;
}

interface OfField {
  field: string;
  ignoresOwnClauses: boolean;
}

export interface Range {
  from?: number;
  to?: number;
}

/** Each measure's question and answer. */
interface Measures {
  total: [object, { count: number }];
  distinct: [OfField, { count: number }];
  values: [OfField, { buckets: Bucket[]; missing: number }];
  stats: [OfField, { count: number; min: number | null; max: number | null; sum: number }];
  histogram: [OfField & { interval: number }, { buckets: Bucket[] }];
  ranges: [OfField & { ranges: Range[] }, { counts: number[] }];
  hits: [Omit<HitsProbe, 'measure' | 'highlight'>, { hits: AnswerHit[] }];
}

/** Asks about the rows that one filter matches. Answers are shared, so none may be changed. */
export type Ask = <Measure extends keyof Measures>(
  measure: Measure,
  question: Measures[Measure][0],
) => Measures[Measure][1];

const rememberedBytes = 512 << 10;

/** A short key for JSON that may be long. */
export const digestOf = (json: string): string =>
  createHash('sha256').update(json).digest('base64');

export class Counter {
  readonly #answers = new LRUCache<string, object>({ maxSize: rememberedBytes });
  /** The digest of the filter that the engine holds. */
  #selected: string | undefined;

  private constructor(
    private readonly engine: Engine,
    readonly loaded: LoadReport,
    readonly offer: OfferReport,
  ) {}

  static async load(source: LoadSource, options: CounterOptions): Promise<Counter> {
    const { domain = {}, load: loadOptions, ...settings } = options;
    const engine = await Engine.start(embedded);
    engine.call('openIndex', JSON.stringify(domain), breakWords);
    const commit = (change: () => boolean) => Promise.resolve(void change());
    const loaded = await load({ engine, commit }, source, loadOptions);
    const offer = engine.call('openNode', JSON.stringify(settings)) as OfferReport;
    return new Counter(engine, loaded, offer);
  }

  /** Each entry is a name that filters may use, and the field behind it. */
  nameFields(names: [string, string][]): void {
    this.engine.call('nameFields', JSON.stringify(Object.fromEntries(names)));
  }

  under(sqon: unknown): Ask {
    const filter = JSON.stringify(sqon ?? null);
    const digest = digestOf(filter);
    return (measure, question) => {
      const asked = JSON.stringify({ measure, ...question });
      const key = digest + asked;
      const known = this.#answers.get(key);
      if (known) return known as never;
      if (this.#selected !== digest) this.engine.call('selectRows', filter);
      this.#selected = digest;
      const text = decode(this.engine.callForBytes('askNode', asked));
      const answer = JSON.parse(text) as object;
      this.#answers.set(key, answer, { size: key.length + text.length });
      return answer as never;
    };
  }
}
