// Compiled, never run: a result's type follows its request.
import { createFederation, createQueryStore } from 'crosstally';
import type { Aggregation, QueryRequest, QueryResult, SearchResult } from 'crosstally';

const federation = await createFederation({ network: [{ displayName: 'A' }] });
const is = <Type>(value: Type) => value;

const result = await federation.query({
  filters: { op: 'in', content: { fieldName: 'sex', value: ['Female'] } },
  aggregations: {
    stage: { top: 5, byNode: true },
    site: { cardinality: true },
    age: { stats: true, byNode: true, histogram: { interval: 10 }, ranges: [{ to: 18 }] },
    weight: { stats: Math.random() > 0.5 },
    sex: {},
  },
});
const { stage, site, age, weight, sex } = result.aggregations;
is<number[]>(stage.buckets.map(({ byNode }) => Object.keys(byNode).length));
is<number>(site.cardinality + site.bucket_count);
is<number>(age.stats.count + age.histogram.buckets.length + age.ranges.buckets.length);
is<number[]>(age.histogram.buckets.map(({ from, to }) => to - from));
is<object>(age.byNode);
// The field's type decides between these two.
is<number>(sex.buckets ? sex.buckets.length : sex.stats.count);
is<QueryResult>(result);
is<Aggregation[]>([stage, site, age, weight, sex]);

// @ts-expect-error It was not asked for.
is(result.aggregations.stgae);
// @ts-expect-error Nor were its stats.
is(stage.stats.count);
// @ts-expect-error The option may be off.
is(weight.stats.count);
// @ts-expect-error A misspelt option, beside a right one.
await federation.query({ aggregations: { stage: { top: 5, bynode: true } } });
// @ts-expect-error An option of the wrong type.
await federation.query({ aggregations: { stage: { top: '5' } } });
// @ts-expect-error A misspelt key of the request.
await federation.query({ filter: null, aggregations: ['sex'] });

const table = await federation.query({
  count: 'donor',
  aggregations: {
    stage: { aggregations: { sex: { values: ['Female'] }, age: { percentiles: [25, 50, 75] } } },
    age: { ranges: [{ to: 18 }], aggregations: { sex: { aggregations: ['site'] } } },
  },
});
for (const { aggregations: inner } of table.aggregations.stage.buckets) {
  is<number>(inner.age.percentiles.length + inner.sex.buckets.length);
  // @ts-expect-error An inner aggregation that was not asked for.
  is(inner.stage);
}
for (const band of table.aggregations.age.ranges.buckets) {
  is<boolean[]>(band.aggregations.sex.buckets.map(({ aggregations }) => aggregations.site.exact));
}
is<QueryResult>(table);
await federation.query({
  // @ts-expect-error A misspelt inner option.
  aggregations: { stage: { aggregations: { age: { stats: true, pct: [] } } } },
});

const listed = await federation.query({ aggregations: ['sex', 'donor.age'] });
is<boolean>(listed.aggregations['donor.age'].exact);
// @ts-expect-error It is not in the list.
is(listed.aggregations.stage);

const frozen = { aggregations: { age: { ranges: [{ to: 18 }] } }, nodesFilter: ['A'] } as const;
is<number>((await federation.query(frozen)).aggregations.age.ranges.buckets.length);

const page = await federation.search(
  { text: 'lung', first: 5, aggregations: { stage: { top: 3 } } },
  { onUpdate: (snapshot) => is<number>(snapshot.aggregations.stage.buckets.length) },
);
is<number>(page.hits.length + page.aggregations.stage.buckets.length);
is<SearchResult>(page);

// A request that is made at run time gives the general result.
declare const made: QueryRequest;
declare const name: string;
is<Aggregation | undefined>((await federation.query(made)).aggregations[name]);
is<QueryResult>(await federation.query(made, { onUpdate: is<QueryResult> }));
is<QueryResult>(await federation.query());
is((await federation.query({ aggregations: [name] })).aggregations[name]?.buckets);
is(
  (await federation.query({ aggregations: { [name]: { top: 3 } } })).aggregations[name]?.buckets[0],
);
createQueryStore(federation).set(made);
