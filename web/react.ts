'use client';

export { useFields, useQuery, useSearch, type HookState } from './react/hooks.js';
export {
  FederationProvider,
  useFederation,
  type FederationProviderProps,
  type FederationState,
} from './react/provider.js';
