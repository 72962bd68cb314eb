// A long-lived tab: many queries, with random faults, cancellations and changes of user.
import { createFederation } from '/dist/index.js';
import { createRandom } from '../../support/random.mjs';

const { int, chance } = createRandom(1);
const outcomes = { complete: 0, incomplete: 0, cancelled: 0, pending: 0 };
let federation;
let names;
let user = 0;

export async function open(network, fieldNames) {
  names = fieldNames;
  federation = await createFederation({
    network,
    headers: async () => ({ Authorization: `Bearer user-${user}` }),
    timeoutMs: 400,
    retries: 1,
    cache: { maxBytes: 1 << 20 },
  });
}

async function oneQuery() {
  if (chance(0.002)) user++;
  if (chance(0.05)) federation.retry();
  const controller = new AbortController();
  if (chance(0.25)) setTimeout(() => controller.abort(), int(0, 20));
  const filters = { op: 'in', content: { fieldName: 'chosen', value: [`value ${int(0, 3000)}`] } };
  outcomes.pending++;
  try {
    const options = { signal: controller.signal, onUpdate: chance(0.3) ? () => {} : undefined };
    const { complete } = await federation.query({ filters, aggregations: names }, options);
    outcomes[complete ? 'complete' : 'incomplete']++;
  } catch (error) {
    if (error.name !== 'AbortError') throw error;
    outcomes.cancelled++;
  }
  outcomes.pending--;
}

export async function soak(queries) {
  let left = queries;
  const worker = async () => {
    while (left-- > 0) await oneQuery();
  };
  await Promise.all(Array.from({ length: 6 }, worker));
  return { ...outcomes, usage: federation.usage() };
}
