// The node behind `crosstally serve`, for the demonstration and the tests. It is no public interface.
export { createHandler } from './serve/handler.js';
export { loadNode } from './serve/node.js';
