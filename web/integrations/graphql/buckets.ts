// The keys of buckets, as Arranger writes them.

const booleanKeys = new Map([
  ['true', '1'],
  ['false', '0'],
]);

export function booleanBucket<Bucket extends { key: string }>(bucket: Bucket) {
  const key = booleanKeys.get(bucket.key);
  return key ? { ...bucket, key, key_as_string: bucket.key } : bucket;
}

export interface RangeArgument {
  from?: number | null;
  to?: number | null;
  key?: string | null;
}

/** Sorted by bound and keyed like `*-10.0`, as OpenSearch gives them. */
export function rangesOf(ranges: RangeArgument[]) {
  const label = (bound?: number) =>
    bound === undefined ? '*' : Number.isInteger(bound) ? bound.toFixed(1) : String(bound);
  return ranges
    .map(({ from, to, key }) => ({ from: from ?? undefined, to: to ?? undefined, key }))
    .map(({ from, to, key }) => ({ from, to, key: key ?? `${label(from)}-${label(to)}` }))
    .sort(
      (a, b) =>
        (a.from ?? -Infinity) - (b.from ?? -Infinity) || (a.to ?? Infinity) - (b.to ?? Infinity),
    );
}
