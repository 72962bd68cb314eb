// Turns the engine's report into plain objects. PackedBuckets is the other half.
import type { Bucket, NodeStatus, QueryResult } from '../types/counts.js';
import type { NodeInfo } from '../types/network.js';
import { decode } from './text.js';

type PackedFacet = [
  name: string,
  exact: boolean,
  rest: object | null,
  byNode: boolean,
  buckets?: number,
];
type PackedReport = [body: QueryResult, facets: PackedFacet[], ...nodes: (NodeStatus | number)[]];

/** A result, and its aggregations in no order. */
export type Report<Result> = [result: Result, aggregations: Map<string, object>];

// Small integers are stored in the object itself; a double costs an allocation.
const compact = (count: number) => (count <= 0x3fffffff ? count | 0 : count);

/** Sets a member, even one named `__proto__`, which an assignment would take for the prototype. */
export function withMember<Value>(
  record: Record<string, Value>,
  name: string,
  value: Value,
): Record<string, Value> {
  if (name === '__proto__') return { ...record, [name]: value };
  record[name] = value;
  return record;
}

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
    const buckets = new Array<Bucket>(length);
    for (let i = 0; i < length; i++) {
      const key = this.keys.slice(this.#keyStart, (this.#keyStart = this.#next()));
      buckets[i] = { key, doc_count: this.#next(), byNode: this.#shares() };
    }
    return buckets;
  }

  #next(): number {
    return compact(this.numbers[this.#at++] ?? 0);
  }

  #shares(): Record<string, number> {
    let shares: Record<string, number> = {};
    for (let left = this.#next(); left > 0; left--) {
      const nodeId = this.nodes[this.#next()]?.nodeId ?? '';
      shares = withMember(shares, nodeId, this.#next());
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
): Report<unknown> {
  const report = JSON.parse(decode(body)) as PackedReport;
  const [result, facets] = report;
  result.nodes = nodes.map(({ nodeId, name }, i) => {
    const hits = report[2 + 2 * i] as NodeStatus | number;
    if (typeof hits !== 'number') return hits;
    const tookMs = report[3 + 2 * i] as number;
    return { nodeId, name, hits, status: 'OK', errors: '', tookMs, missingFields: [] };
  });
  const unpacker = new Unpacker(decode(keys), numbers, nodes);
  const aggregations = new Map<string, object>();
  for (const [name, exact, rest, byNode, length] of facets) {
    if (length === undefined) {
      aggregations.set(name, { ...rest, exact });
      continue;
    }
    const buckets = byNode ? unpacker.listByNode(length) : unpacker.list(length);
    aggregations.set(name, Object.assign({ bucket_count: length, buckets, exact }, rest));
  }
  return [result, aggregations];
}
