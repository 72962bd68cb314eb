// Compiled, never run: a hook's result follows its request.
import { useQuery, useSearch } from 'crosstally/react';

export function useStages(isOn: boolean): number | undefined {
  const { result } = useQuery(isOn ? { aggregations: { stage: { top: 5 } } } : null);
  const page = useSearch({ first: 5, aggregations: ['sex'] }).result;
  // @ts-expect-error It was not asked for.
  if (page?.aggregations.stage) return 0;
  return result?.aggregations.stage.buckets.length ?? page?.hits.length;
}
