// Turns the engine's report into plain objects. PackedBuckets is the other half.
import type { Aggregation, Bucket, NodeStatus } from '../types/counts.js';
import type { NodeInfo } from '../types/network.js';
import { decode } from './text.js';

/** Where an aggregation's keys and counts are, and what its buckets hold besides. */
interface Packed {
  firstNumber: number;
  firstCharacter: number;
  byNode: boolean;
  inEvery?: Partial<Bucket>;
  /** By position. */
  inEach?: (Partial<Bucket> | null)[];
}

interface PackedAggregation extends Aggregation {
  packed?: Packed;
}

/** A result, or a bucket. */
interface Holder {
  aggregations?: Record<string, PackedAggregation>;
}

/** An aggregation's buckets of every kind. */
export const bucketsOf = ({ buckets, histogram, ranges, sentinels }: Aggregation): Bucket[] =>
  [buckets, histogram?.buckets, ranges?.buckets, sentinels].flatMap((list) => list ?? []);

// Small integers are stored in the object itself; a double costs an allocation.
const compact = (count = 0) => (count <= 0x3fffffff ? count | 0 : count);

/** Sets a member, even one named `__proto__`, which an assignment would take for the prototype. */
function withMember(record: Record<string, number>, name: string, value: number) {
  if (name === '__proto__') return { ...record, [name]: value };
  record[name] = value;
  return record;
}

class Unpacker {
  constructor(
    private readonly keys: string,
    private readonly numbers: Float64Array,
    private readonly nodes: readonly NodeInfo[],
  ) {}

  /** Puts each aggregation's buckets in the place of its `packed`. */
  restore({ aggregations }: Holder): void {
    for (const aggregation of Object.values(aggregations ?? {})) {
      const { packed, bucket_count: length = 0 } = aggregation;
      delete aggregation.packed;
      const holders: Holder[] = [
        ...bucketsOf(aggregation),
        ...(packed?.inEach ?? []).filter((each) => !!each),
      ];
      for (const holder of holders) this.restore(holder);
      if (packed) aggregation.buckets = this.#buckets(packed, length);
    }
  }

  #buckets(packed: Packed, length: number): Bucket[] {
    const { byNode, inEvery, inEach } = packed;
    const buckets = byNode ? this.#listByNode(packed, length) : this.#list(packed, length);
    if (inEvery ?? inEach)
      buckets.forEach((bucket, i) => Object.assign(bucket, inEvery, inEach?.[i]));
    return buckets;
  }

  #list({ firstNumber: at, firstCharacter: start }: Packed, length: number): Bucket[] {
    const { keys, numbers } = this;
    const buckets = new Array<Bucket>(length);
    for (let i = 0; i < length; i++) {
      const key = keys.slice(start, (start = compact(numbers[at++])));
      buckets[i] = { key, doc_count: compact(numbers[at++]) };
    }
    return buckets;
  }

  #listByNode({ firstNumber: at, firstCharacter: start }: Packed, length: number): Bucket[] {
    const { keys, numbers, nodes } = this;
    const buckets = new Array<Bucket>(length);
    for (let i = 0; i < length; i++) {
      const key = keys.slice(start, (start = compact(numbers[at++])));
      const count = compact(numbers[at++]);
      let byNode: Record<string, number> = {};
      for (let left = compact(numbers[at++]); left > 0; left--) {
        const nodeId = nodes[compact(numbers[at++])]?.nodeId ?? '';
        byNode = withMember(byNode, nodeId, compact(numbers[at++]));
      }
      buckets[i] = { key, doc_count: count, byNode };
    }
    return buckets;
  }
}

/** The arrays are views of the engine's memory, and are not kept. */
export function unpack(
  report: Uint8Array,
  keys: Uint8Array | undefined,
  numbers: Float64Array,
  nodes: readonly NodeInfo[],
): object {
  const { body, nodes: statuses } = JSON.parse(decode(report)) as {
    body: Holder;
    nodes: NodeStatus[];
  };
  new Unpacker(decode(keys), numbers, nodes).restore(body);
  return { ...body, nodes: statuses };
}
