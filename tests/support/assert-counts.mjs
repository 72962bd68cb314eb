// Compares a result with the oracle's, which holds only the counts.
import assert from 'node:assert/strict';

// Floating-point sums depend on the order of addition.
const isClose = (a, b) => Math.abs(a - b) <= 1e-9 * Math.max(1, Math.abs(b));

/** `actual`, cut down to the properties that `expected` has. */
function project(actual, expected, name) {
  if (['sum', 'avg'].includes(name) && typeof actual === 'number' && expected !== null) {
    return isClose(actual, expected) ? expected : actual;
  }
  // The oracle holds a 32-bit float widened, and a result gives it as written.
  if (['min', 'max'].includes(name) && actual && Math.fround(actual) === expected) {
    return Number.isInteger(actual) ? actual : expected;
  }
  if (!actual || !expected || typeof expected !== 'object' || name === 'byNode') return actual;
  if (Array.isArray(actual)) return actual.map((item, i) => project(item, expected[i]));
  return Object.fromEntries(
    Object.keys(expected).map((key) => [key, project(actual[key], expected[key], key)]),
  );
}

/** Asserts that `actual` holds all of `expected`. A failure shows `context`, such as the request. */
export function assertCounts(actual, expected, context) {
  try {
    assert.deepEqual(project(actual, expected), expected);
  } catch (error) {
    if (context === undefined) throw error;
    assert.fail(`${error.message}\nfor ${JSON.stringify(context)}`);
  }
}
