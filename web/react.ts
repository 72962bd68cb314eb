'use client';

export { useFields, useQuery, useSearch, type HookState } from './integrations/react/hooks.js';
export {
  FederationProvider,
  useFederation,
  type FederationProviderProps,
  type FederationState,
} from './integrations/react/provider.js';
