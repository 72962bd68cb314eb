// Why a count is not exact, in words for the people who read it.
import type { CauseCode, Certainty, NodeStatus } from '../types/counts.js';

const noFullAnswer = 'gave no full answer';

const predicates: Partial<Record<CauseCode, string>> = {
  pending: 'has not answered yet',
  masked: 'hides or rounds small counts, to protect the people in them',
  inconsistent: 'gave numbers that contradict each other, perhaps because its data are changing',
  cut_list: 'has too many different values to list them all',
  unindexed: 'holds values that it cannot count, such as very long ones',
  overlap: 'has several values that count as one here, and a record may hold more than one of them',
  codes_in_lists: 'has records that hold a code for no value beside real numbers',
  unlisted_numbers: 'can measure these numbers, but not list them',
  withheld: 'does not share identifiers',
  uncertain_entities: 'could give only bounds for this count',
  too_many_values: 'has too many different values to count each of them in this way',
  repeated_values: 'holds several numbers in one record, and cannot rank them exactly',
};

/** One sentence for each cause, which names the node. None for an exact count. */
export function explainCauses(
  { causes = [] }: Pick<Certainty, 'causes'>,
  nodes: readonly Pick<NodeStatus, 'nodeId' | 'name'>[],
): string[] {
  const names = new Map(nodes.map(({ nodeId, name }) => [nodeId, name]));
  const sentences = causes.map(
    ({ code, nodeId }) => `${names.get(nodeId) ?? nodeId} ${predicates[code] ?? noFullAnswer}.`,
  );
  return [...new Set(sentences)];
}
