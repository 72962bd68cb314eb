import { federationCases } from './federation.mjs';
import { localCases } from './local.mjs';

export const cases = { ...federationCases, ...localCases };
