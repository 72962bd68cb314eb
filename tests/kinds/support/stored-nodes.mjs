import { createFederation } from '../../../dist/index.js';
import { describeIndex } from '../../support/describe-index.mjs';

/**
 * A federation whose nodes answer from memory, closed with the test. `replies[id](body, url)` gives
 * JSON or a Response, and `settingsOf(id)` the rest of the node's entry. A node that declares
 * its fields has discovery confirm them.
 */
export async function federateStored(t, replies, settingsOf) {
  const ids = Object.keys(replies);
  async function fetch(url, { body }) {
    const id = ids[Number(/node-(\d+)/.exec(url)[1])];
    const { kind, fields } = settingsOf(id);
    // A Couchbase alias has no mapping, so its declared fields are taken as they are.
    if (fields && !body)
      return Response.json(kind === 'couchbase' ? { indexDef: {} } : describeIndex(fields, url));
    const reply = await replies[id](JSON.parse(body ?? null), url);
    return reply instanceof Response ? reply : Response.json(reply);
  }
  const network = ids.map((id, i) => ({
    displayName: id,
    url: `https://node-${i}.invalid`,
    ...settingsOf(id),
  }));
  const federation = await createFederation({ network, fetch, retries: 0, cache: false });
  t.after(() => federation.close());
  return federation;
}
