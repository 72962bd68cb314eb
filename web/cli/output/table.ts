import stringWidth from 'string-width';
import { inert } from './terminal.js';

export interface Table {
  /** The lines above the rule. */
  head: string[][];
  rows: string[][];
  /** The columns that hold text, and so align left. By default the first. */
  textColumns?: number[];
}

// One long value should not push every row's numbers off the screen.
const widestColumn = 60;

export function tableLines({ head, rows, textColumns = [0] }: Table): string[] {
  const measured = [...head, ...rows].map((row) =>
    row.map(inert).map((text) => ({ text, width: stringWidth(text) })),
  );
  const widths: number[] = [];
  for (const row of measured) {
    row.forEach(({ width }, i) => {
      widths[i] = Math.max(widths[i] ?? 0, Math.min(width, widestColumn));
    });
  }
  const lines = measured.map((row) =>
    row
      .map(({ text, width }, i) => {
        const padding = ' '.repeat(Math.max(0, (widths[i] ?? 0) - width));
        return textColumns.includes(i) ? text + padding : padding + text;
      })
      .join('  ')
      .trimEnd(),
  );
  return lines.toSpliced(head.length, 0, widths.map((width) => '-'.repeat(width)).join('  '));
}

/** Puts an empty line between the sections that have any. */
export const joinSections = (sections: string[][]): string[] =>
  sections.filter((lines) => lines.length > 0).flatMap((lines, i) => (i ? ['', ...lines] : lines));
