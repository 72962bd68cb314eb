// Turns the engine's report into plain objects. PackedBuckets is the other half.
import type { Bucket, NodeStatus, QueryResult } from './counts.js';
import type { NodeInfo } from './network.js';
import { decode } from './text.js';

type PackedList = [field: string, length: number, byNode: boolean];
type PackedReport = [result: QueryResult, lists: PackedList[], ...nodes: (NodeStatus | number)[]];

// Small integers are stored in the object itself; a double costs an allocation.
const compact = (count: number) => (count <= 0x3fffffff ? count | 0 : count);

class Unpacker {
  #at = 0;
  #keyStart = 0;

  constructor(
    private readonly keys: string,
    private readonly numbers: Float64Array,
    private readonly nodes: readonly NodeInfo[],
  ) {}

  list(length: number): Bucket[] {
    const { keys, numbers } = this;
    const buckets = new Array<Bucket>(length);
    let at = this.#at;
    let start = this.#keyStart;
    for (let i = 0; i < length; i++) {
      const end = (numbers[at++] ?? 0) | 0;
      buckets[i] = { key: keys.slice(start, end), doc_count: compact(numbers[at++] ?? 0) };
      start = end;
    }
    this.#at = at;
    this.#keyStart = start;
    return buckets;
  }

  listByNode(length: number): Bucket[] {
    return Array.from({ length }, () => {
      const key = this.keys.slice(this.#keyStart, (this.#keyStart = this.#next()));
      return { key, doc_count: this.#next(), byNode: this.#shares() };
    });
  }

  #next(): number {
    return compact(this.numbers[this.#at++] ?? 0);
  }

  #shares(): Record<string, number> {
    let shares: Record<string, number> = {};
    for (let left = this.#next(); left > 0; left--) {
      const nodeId = this.nodes[this.#next()]?.nodeId ?? '';
      // Assigning to this name would set the prototype.
      if (nodeId === '__proto__') shares = { ...shares, [nodeId]: this.#next() };
      else shares[nodeId] = this.#next();
    }
    return shares;
  }
}

/** The arrays are views of the engine's memory, and are not kept. */
export function unpack(
  body: Uint8Array,
  keys: Uint8Array | undefined,
  numbers: Float64Array,
  nodes: readonly NodeInfo[],
): unknown {
  const report = JSON.parse(decode(body)) as PackedReport;
  const [result, lists] = report;
  result.nodes = nodes.map(({ nodeId, name }, i) => {
    const hits = report[2 + 2 * i] as NodeStatus | number;
    if (typeof hits !== 'number') return hits;
    const tookMs = report[3 + 2 * i] as number;
    return { nodeId, name, hits, status: 'OK', errors: '', tookMs, missingFields: [] };
  });
  const unpacker = new Unpacker(decode(keys), numbers, nodes);
  for (const [field, length, byNode] of lists) {
    const buckets = byNode ? unpacker.listByNode(length) : unpacker.list(length);
    const aggregation = result.aggregations[field];
    if (aggregation) aggregation.buckets = buckets;
  }
  return result;
}
