// A real Arranger node behind a proxy that hides or rounds its counts.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { seed } from '../counts/checks.mjs';
import { drawDonors, shapes } from '../servers/datasets/specimens.mjs';
import { faults, startFaultProxy } from '../servers/index.mjs';
import { assertWithinBounds } from '../support/assert-bounds.mjs';
import { directAnalysis } from '../support/direct-analysis.mjs';
import { styles } from './masking-styles.mjs';
import { connect, federate } from './network.mjs';
import { randomRequests } from './requests.mjs';

const counts = new Set(['total', 'doc_count', 'count', 'bucket_count', 'cardinality']);

function mask(value, show) {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) {
    const isShown = (item) => item?.doc_count === undefined || show(item.doc_count) !== undefined;
    return value.filter(isShown).map((item) => mask(item, show));
  }
  const masked = ([name, inner]) => [
    name,
    counts.has(name) && typeof inner === 'number' ? (show(inner) ?? 0) : mask(inner, show),
  ];
  return Object.fromEntries(Object.entries(value).map(masked));
}

const nodes = {};
const nodeOf = (shape) =>
  (nodes[shape] ??= connect('arranger', {
    nodeId: `masked-${shape}`,
    ...shapes[shape](drawDonors(7, 40)),
  }));

async function federateMasked(t, shape, show, { setting, announced }) {
  const node = await nodeOf(shape);
  const proxy = await startFaultProxy(node.settings.graphqlUrl);
  t.after(proxy.stop);
  const extensions = { masking: announced };
  proxy.inject(faults.rewrite((reply) => ({ ...reply, data: mask(reply.data, show), extensions })));
  const settings = { ...node.settings, graphqlUrl: proxy.url, masking: setting };
  return federate(t, [{ ...node, settings }]);
}

for (const [i, [style, { masking, show }]] of Object.entries(styles).entries()) {
  const shape = i % 3 === 1 ? 'pooled' : 'flat';
  const rules = i % 2 === 0 ? { setting: masking } : { announced: masking };
  test(`the truth lies within the bounds where Arranger's small counts are ${style}`, async (t) => {
    const { federation, dataset } = await federateMasked(t, shape, show, rules);
    const next = randomRequests(seed + i);
    for (let left = 5; left > 0; left--) {
      const request = { ...next(), aggregations_filter_themselves: true };
      const result = await federation.query(request);
      assert.ok(result.complete, JSON.stringify(result.nodes));
      assert.doesNotMatch(JSON.stringify(result), /inconsistent/, JSON.stringify(request));
      assertWithinBounds(result, directAnalysis(dataset, request), request);
    }
  });
}

test('a rule that gives no bounds, such as noise, fails the node', async (t) => {
  const announced = { below: 5, noise: 2 };
  const { federation } = await federateMasked(t, 'flat', (count) => count, { announced });
  const {
    nodes: [{ reason, errors }],
  } = await federation.query({});
  assert.deepEqual([reason, /noise/.test(errors)], ['invalid_reply', true]);
});
