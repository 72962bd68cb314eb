// Writes text that may come from a node, so that none of it can act on the terminal.
import { once } from 'node:events';

// Controls, line separators, and the marks that reorder the text around them.
const acting = /[\p{Cc}\p{Zl}\p{Zp}\u202A-\u202E\u2066-\u2069]/gu;

const escapeOf = (character: string) =>
  `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;

/** One line, with each control character written as its JSON escape. */
export const inert = (text: string): string => text.replaceAll(acting, escapeOf);

/** JSON that reads back unchanged. `JSON.stringify` leaves some controls as they are. */
export const inertJson = (value: unknown, indent?: number): string =>
  JSON.stringify(value, null, indent).split('\n').map(inert).join('\n');

/** Resolves when standard output can take more. */
export async function write(text: string): Promise<void> {
  if (!process.stdout.write(text)) await once(process.stdout, 'drain');
}

const block = (lines: string[]) => lines.map((line) => `${inert(line)}\n`).join('');

/** The answer, on standard output. */
export const print = (lines: string[]): Promise<void> => write(block(lines));

/** Remarks and errors, on standard error. */
export function tell(...lines: string[]): void {
  process.stderr.write(block(lines));
}

/** Breaks a paragraph at the terminal's width. Piped, it stays on one line for `grep`. */
export function paragraph(text: string, lead = ''): string[] {
  if (!process.stdout.isTTY) return [lead + text];
  const room = Math.max(30, Math.min(process.stdout.columns || 80, 100) - lead.length);
  const lines = inert(text).match(new RegExp(`\\S.{0,${room - 1}}(?= |$)|\\S+`, 'gu')) ?? [];
  return lines.map((line, i) => (i === 0 ? lead : ' '.repeat(lead.length)) + line);
}
