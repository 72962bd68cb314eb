// Turns the engine's report into plain objects. PackedBuckets is the other half.
import type { Bucket, NodeStatus, QueryResult } from './counts.js';
import type { NodeInfo } from './network.js';

type PackedList = [field: string, length: number, byNode: boolean];
type PackedStatus = NodeStatus | [hits: number, tookMs: number];

// A key may start with a byte order mark.
const decoder = new TextDecoder('utf-8', { ignoreBOM: true });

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
  keys: Uint8Array,
  numbers: Float64Array,
  nodes: readonly NodeInfo[],
): unknown {
  const [result, lists, statuses] = JSON.parse(decoder.decode(body)) as [
    QueryResult,
    PackedList[],
    PackedStatus[],
  ];
  result.nodes = statuses.map((status, i) => {
    if (!Array.isArray(status)) return status;
    const { nodeId, name } = nodes[i] as NodeInfo;
    return {
      nodeId,
      name,
      hits: status[0],
      status: 'OK',
      errors: '',
      tookMs: status[1],
      missingFields: [],
    };
  });
  const unpacker = new Unpacker(decoder.decode(keys), numbers, nodes);
  for (const [field, length, byNode] of lists) {
    const buckets = byNode ? unpacker.listByNode(length) : unpacker.list(length);
    const aggregation = result.aggregations[field];
    if (aggregation) aggregation.buckets = buckets;
  }
  return result;
}
