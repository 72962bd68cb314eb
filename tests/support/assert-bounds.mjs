// The property of every result: the truth lies within every bound, and equals every exact number.
import assert from 'node:assert/strict';

// Sums depend on the order of addition, and a 32-bit float comes back as it was written.
const isClose = (a, b) => a === b || Math.abs(a - b) <= 1e-6 * Math.abs(b) + 1e-9;

function assertHolds(holder, name, truth, place) {
  const { [name]: least, atMost = least } = holder;
  assert.ok(
    least <= truth && truth <= (atMost ?? Infinity),
    `${place}: the true ${name} is ${truth}, not ${least} to ${atMost}`,
  );
}

function assertBuckets(found, truth, exact, keyOf, place) {
  if (exact) assert.deepEqual(found.map(keyOf), truth.map(keyOf), `${place}: the buckets`);
  const byKey = new Map(truth.map((bucket) => [keyOf(bucket), bucket]));
  for (const bucket of found) {
    // The truth of a `top` holds only the true top.
    const own = byKey.get(keyOf(bucket));
    const inner = `${place}[${keyOf(bucket)}]`;
    if (exact) assert.equal(bucket.atMost, undefined, inner);
    if (own) assertHolds(bucket, 'doc_count', own.doc_count, inner);
    if (own) assertAggregations(bucket, own, inner);
  }
}

function assertSummary(found, truth, exact, place) {
  for (const [name, value] of Object.entries((exact && truth.stats) || {})) {
    assert.ok(
      isClose(found.stats[name], value),
      `${place}: ${name} ${found.stats[name]}, not ${value}`,
    );
  }
  truth.percentiles?.forEach(({ percent, value: real }, i) => {
    const { value, atLeast = value, atMost = value } = found.percentiles[i];
    if (exact) assert.deepEqual(Object.keys(found.percentiles[i]), ['percent', 'value'], place);
    const isWithin = (atLeast ?? -Infinity) <= real && real <= (atMost ?? Infinity);
    assert.ok(
      isClose(atLeast, real) ||
        isClose(atMost, real) ||
        (isWithin && 'atMost' in found.percentiles[i]),
      `${place}: percentile ${percent} is ${real}, not ${atLeast} to ${atMost}`,
    );
  });
}

function assertAggregations(holder, truths, outer) {
  for (const [name, truth] of Object.entries(truths.aggregations ?? {})) {
    const found = holder.aggregations[name];
    const { exact } = found;
    const place = `${outer}.${name}`;
    assert.equal(exact, !found.causes?.length, `${place}: causes`);
    if ('total' in truth) assertHolds(found, 'total', truth.total, place);
    for (const count of ['missing', 'notAvailable', 'cardinality'].filter((key) => key in truth)) {
      assertHolds(
        { [count]: found[count], ...(!exact && { atMost: null }) },
        count,
        truth[count],
        place,
      );
    }
    const lists = [
      [found.buckets, truth.buckets, ({ key }) => key],
      [found.sentinels, truth.sentinels, ({ key }) => key],
      [found.histogram?.buckets, truth.histogram?.buckets, ({ key, from = Number(key) }) => from],
      [found.ranges?.buckets, truth.ranges?.buckets, ({ from, to }) => `${from}-${to}`],
    ];
    for (const [own, real, keyOf] of lists) if (real) assertBuckets(own, real, exact, keyOf, place);
    assertSummary(found, truth, exact, place);
    for (const [nodeId, summary] of Object.entries(truth.byNode ?? {})) {
      if (exact || found.byNode[nodeId])
        assertSummary(found.byNode[nodeId], summary, exact, `${place}@${nodeId}`);
    }
  }
}

/** `truth` is an oracle's result. A failure shows `context`, such as the request. */
export function assertWithinBounds(result, truth, context) {
  try {
    assert.equal(result.exact, !('atMost' in result));
    assertHolds(result, 'total', truth.total, 'result');
    assertAggregations(result, truth, 'result');
  } catch (error) {
    assert.fail(`${error.message}\nfor ${JSON.stringify(context)}`);
  }
}

/** Why a result is not exact throughout, as text. Empty if it is. */
export const doubtsOf = ({ causes, aggregations, nodes }) =>
  [causes, ...Object.values(aggregations).map((each) => each.causes)]
    .flatMap((list) => list ?? [])
    .map(({ code, nodeId }) =>
      `${nodeId}: ${code} ${nodes.find((n) => n.nodeId === nodeId).errors}`.trim(),
    )
    .join('; ');
