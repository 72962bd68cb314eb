import type { Engine } from './engine.js';
import type { Federation } from '../client/federation.js';

/** Lets the package's other entries run operations that a federation has no method for. */
export const engines = new WeakMap<Federation, Engine>();
