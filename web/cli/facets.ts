// Asks one node for the values or ranges of many fields.
import { MISSING, NOT_AVAILABLE } from 'crosstally';
import type { Aggregation, AggregationOptions, Bucket, Federation, FieldInfo } from 'crosstally';

// Few enough that a wide index is not asked for everything at once.
const fieldsAtOnce = 20;

/** The most values that a field may have for its values to be proposed or compared. */
export const mostCategories = 25;

export const valuesOf = (aggregation: Aggregation | undefined): Bucket[] =>
  aggregation?.buckets?.filter(({ key }) => key !== MISSING && key !== NOT_AVAILABLE) ?? [];

export interface Facets {
  aggregations: Map<string, Aggregation>;
  /** Why a field has no aggregation. */
  errors: Map<string, string>;
}

export async function askNode(
  federation: Federation,
  nodeId: string,
  wanted: [string, AggregationOptions][],
): Promise<Facets> {
  const facets: Facets = { aggregations: new Map(), errors: new Map() };

  async function ask(part: typeof wanted): Promise<void> {
    const request = { nodesFilter: [nodeId], aggregations: Object.fromEntries(part) };
    const { nodes, aggregations } = await federation.query(request);
    const node = nodes.find((each) => each.nodeId === nodeId);
    if (node?.status === 'OK') {
      for (const entry of Object.entries(aggregations)) facets.aggregations.set(...entry);
    } else if (node?.reason === 'rejected' && part.length > 1) {
      // One field can fail the whole request, and the others should still be seen.
      for (const one of part) await ask([one]);
    } else {
      for (const [name] of part) facets.errors.set(name, node?.errors ?? '');
    }
  }

  for (let i = 0; i < wanted.length; i += fieldsAtOnce)
    await ask(wanted.slice(i, i + fieldsAtOnce));
  return facets;
}

/** The type that the field has on that node. */
export const typeOn = ({ type, conflicts }: FieldInfo, nodeId: string) =>
  conflicts?.find((conflict) => conflict.nodeId === nodeId)?.type ?? type;
