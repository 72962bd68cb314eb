// Exit statuses, and errors in words for the operator.
import { getSystemErrorMap } from 'node:util';

export const Status = { ok: 0, error: 1, incomplete: 2 } as const;
export type Status = (typeof Status)[keyof typeof Status];

export const codeOf = (cause: unknown) => (cause as NodeJS.ErrnoException | undefined)?.code;

/** A system error is given by its description alone, as the caller names the file. */
function reasonOf(cause: unknown): string {
  const errno = (cause as NodeJS.ErrnoException | undefined)?.errno;
  return getSystemErrorMap().get(errno ?? 0)?.[1] ?? messageOf(cause);
}

export const messageOf = (cause: unknown): string =>
  cause instanceof Error ? cause.message : String(cause);

export function fail(message: string, cause?: unknown): never {
  throw new Error(message, { cause });
}

/** For `catch`: fails with what was tried, and why it did not work. */
export const failWith =
  (attempt: string) =>
  (cause: unknown): never =>
    fail(`${attempt}: ${reasonOf(cause)}.`, cause);
