// Puts records into OpenSearch indices.
import { createHash, randomUUID } from 'node:crypto';

const batchSize = 5000;

async function call(method, url, body, { tolerate } = {}) {
  const type = url.endsWith('/_bulk') ? 'application/x-ndjson' : 'application/json';
  const response = await fetch(url, { method, body, headers: { 'Content-Type': type } });
  const reply = await response.json();
  if (response.ok || (tolerate && reply.error?.type === tolerate)) return reply;
  throw new Error(`${method} ${url} gave ${response.status}: ${JSON.stringify(reply.error)}`);
}

/** Creates an index unless it exists, and waits until it can be used. */
export async function ensureIndex(url, index, { mappings, shards = 1, settings: own } = {}) {
  const settings = { number_of_shards: shards, number_of_replicas: 0, ...own };
  await call('PUT', `${url}/${index}`, JSON.stringify({ settings, mappings }), {
    tolerate: 'resource_already_exists_exception',
  });
  await call('GET', `${url}/_cluster/health/${index}?wait_for_status=green`);
}

async function fill(url, index, { records, ...definition }) {
  await ensureIndex(url, index, definition);
  const { count } = await call('GET', `${url}/${index}/_count`);
  if (count === records.length) return index;

  for (let start = 0; start < records.length; start += batchSize) {
    // With fixed ids and `create`, a second loader's writes are harmless conflicts.
    const lines = records
      .slice(start, start + batchSize)
      .flatMap((record, i) => [{ create: { _id: String(record.id ?? start + i) } }, record])
      .map((line) => `${JSON.stringify(line)}\n`);
    const { items } = await call('POST', `${url}/${index}/_bulk`, lines.join(''));
    const failed = items.find(({ create }) => create.error && create.status !== 409);
    if (failed) throw new Error(`${index} refused a record: ${JSON.stringify(failed.create)}`);
  }
  await call('POST', `${url}/${index}/_refresh`);
  return index;
}

/** Loads a shared, read-only index named after its content, and resolves to that name. */
export function loadIndex(url, label, { records, mappings, shards = 1, settings }) {
  const content = JSON.stringify([mappings, shards, records, settings]);
  const digest = createHash('sha256').update(content).digest('hex').slice(0, 10);
  return fill(url, `${label}-${digest}`, { records, mappings, shards, settings });
}

/** Loads every node of a dataset and resolves to `{ nodeId: index }`. */
export async function loadDataset(url, { name, nodes }) {
  const load = async (node) => [node.nodeId, await loadIndex(url, `${name}-${node.nodeId}`, node)];
  return Object.fromEntries(await Promise.all(nodes.map(load)));
}

/** Loads an index that the caller may change, and should drop. */
export const loadScratchIndex = (url, content) => fill(url, `scratch-${randomUUID()}`, content);

export const dropIndex = (url, index) =>
  call('DELETE', `${url}/${index}`, undefined, { tolerate: 'index_not_found_exception' });
