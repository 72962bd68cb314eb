import { CrosstallyError, messageOf, type ErrorCode } from '../client/errors.js';

// JSON would turn these numbers into null, which reads as "not given".
function replacer(key: string, value: unknown): unknown {
  if (typeof value === 'bigint') return String(value);
  if (typeof value !== 'number' || Number.isFinite(value)) return value;
  if (value === (key === 'from' ? -Infinity : key === 'to' ? Infinity : 0)) return undefined;
  throw new Error(`"${key}" is ${String(value)}, which is not a finite number`);
}

/** A caller's value as JSON for the engine. `what` names it in the error. */
export function toJson(value: unknown, code: ErrorCode, what: string): string {
  try {
    return JSON.stringify(value, replacer);
  } catch (cause) {
    throw new CrosstallyError(code, `${what} cannot be read: ${messageOf(cause)}.`, { cause });
  }
}
