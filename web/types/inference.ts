// The type of a result, worked out from its request.
import type { Aggregation, AggregationOptions, Bucket, CallOptions, Stats } from './counts.js';

/** Also takes what `as const` gives. */
type Frozen<Value> = Value extends object
  ? { readonly [Key in keyof Value]: Frozen<Value[Key]> }
  : Value;

/** The `aggregations` of a request. */
export type AskedAggregations = readonly string[] | Record<string, Frozen<AggregationOptions>>;

/** An inferred type may have any further keys, so a misspelt option has to be ruled out by name. */
type KnownOptions<Asked> = Asked extends readonly unknown[]
  ? unknown
  : {
      [Field in keyof Asked]: {
        [Key in keyof Asked[Field]]: Key extends 'aggregations'
          ? KnownOptions<Asked[Field][Key]>
          : Key extends keyof AggregationOptions
            ? unknown
            : never;
      };
    };

/** A request of `query` or `search` with these aggregations. */
export type RequestWith<Request, Asked> = Frozen<Omit<Request, 'aggregations'>> & {
  readonly aggregations?: Asked & NoInfer<KnownOptions<Asked>>;
};

/** The options that are certainly on. */
type OptionsOn<Options> = {
  [Key in keyof Options]-?: Extract<Options[Key], false | undefined> extends never ? Key : never;
}[keyof Options];

type If<Options, Names, Then, Else = unknown> = [Extract<OptionsOn<Options>, Names>] extends [never]
  ? Else
  : Then;

type BucketOf<Base, Options> = Omit<Base, OptionsOn<Options> & 'aggregations'> &
  If<Options, 'byNode', Required<Pick<Bucket, 'byNode'>>> &
  (Options extends { aggregations: infer Inner }
    ? { aggregations: AggregationsOf<Inner> }
    : unknown);

type Bucketed<Part, Options> = Part extends { buckets: (infer Base)[] }
  ? Omit<Part, 'buckets'> & { buckets: BucketOf<Base, Options>[] }
  : never;

type Values<Options> = { buckets: BucketOf<Bucket, Options>[]; bucket_count: number };

type NumberOption = 'stats' | 'percentiles' | 'histogram' | 'ranges';
type ValueOption = 'top' | 'contains' | 'values' | 'order' | 'cardinality';

/** Without an option that decides, the field's type does, which only the nodes know. */
type ByFieldType<Options> = [Extract<keyof Options, NumberOption>] extends [never]
  ? If<
      Options,
      'aggregations',
      Values<Options>,
      (Values<Options> & { stats?: never }) | { stats: Stats; buckets?: never }
    >
  : unknown;

type Given<Name extends keyof Aggregation> = Required<Pick<Aggregation, Name>>;

type Promised<Options> = If<Options, ValueOption, Values<Options>, ByFieldType<Options>> &
  If<Options, 'cardinality', Given<'cardinality'>> &
  If<Options, 'stats', Given<'stats'>> &
  If<Options, 'percentiles', Given<'percentiles'>> &
  If<Options, 'stats' | 'percentiles', If<Options, 'byNode', Given<'byNode'>>> &
  If<Options, 'histogram', { histogram: Bucketed<Aggregation['histogram'], Options> }> &
  If<Options, 'ranges', { ranges: Bucketed<Aggregation['ranges'], Options> }>;

/** The members that these options are sure to give are required. The others stay optional. */
export type AggregationOf<Options> =
  Promised<Options> extends infer Members
    ? Members extends unknown
      ? Members & Omit<Aggregation, keyof Members>
      : never
    : never;

export type AggregationsOf<Asked> = Asked extends readonly (infer Name extends string)[]
  ? Record<Name, string extends Name ? Aggregation : AggregationOf<object>>
  : { -readonly [Field in keyof Asked]: AggregationOf<Asked[Field]> };

/** A result of `query` or `search` that has just the aggregations that were asked for. */
export type ResultWith<Result, Asked> = Omit<Result, 'aggregations'> & {
  aggregations: AggregationsOf<Asked>;
};

export type Ask<Request, Result> = <const Asked extends AskedAggregations = string[]>(
  request?: RequestWith<Request, Asked>,
  options?: CallOptions<NoInfer<ResultWith<Result, Asked>>>,
) => Promise<NoInfer<ResultWith<Result, Asked>>>;
