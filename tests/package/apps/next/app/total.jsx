'use client';

import { useQuery } from 'crosstally/react';

export function Total() {
  const { result, error } = useQuery();
  return <output>{error?.message ?? (result?.complete && result.total)}</output>;
}
