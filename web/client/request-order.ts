// The engine sorts the names of aggregations. Callers expect their own order.
import { bucketsOf } from '../engine/unpack.js';
import type { Bucket, QueryRequest, QueryResult } from '../types/counts.js';

type Order = [name: string, inner: Order][];

function orderOf(asked: QueryRequest['aggregations'] | null): Order {
  if (Array.isArray(asked)) return asked.map((name) => [name, []]);
  // The engine has yet to check the request, so options may be anything.
  const entries = Object.entries<QueryRequest | null>(asked ?? {});
  return entries.map(([name, options]) => [name, orderOf(options?.aggregations)]);
}

function reorder(holder: Pick<Bucket, 'aggregations'>, order: Order): void {
  const { aggregations } = holder;
  if (!aggregations) return;
  const ordered = order.flatMap(([name, inner]) => {
    const aggregation = aggregations[name];
    if (!aggregation) return [];
    if (inner.length > 0) for (const bucket of bucketsOf(aggregation)) reorder(bucket, inner);
    return [[name, aggregation] as const];
  });
  holder.aggregations = Object.fromEntries(ordered);
}

/** Returns a function that puts a result's aggregations in the order of this request. */
export function inRequestOrder<Result extends QueryResult>(request?: QueryRequest) {
  const order = orderOf(request?.aggregations);
  return (result: Result): Result => {
    reorder(result, order);
    return result;
  };
}
