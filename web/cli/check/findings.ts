// What `check` reports, and how it is written.
import { joinSections, tableLines } from '../output/table.js';
import { paragraph } from '../output/terminal.js';
import { counted } from '../output/words.js';

export interface Finding {
  code: string;
  /** A note describes what may be meant so, and does not fail the check. */
  isNote?: boolean;
  nodeId?: string;
  field?: string;
  problem: string;
  change: string;
}

/** The values of a number or date on one node, as text. */
export interface Span {
  field: string;
  nodeId: string;
  min: string;
  mean: string;
  max: string;
}

export const spanLines = (spans: Span[]): string[] =>
  spans.length === 0
    ? []
    : tableLines({
        head: [['field', 'node', 'min', 'mean', 'max']],
        rows: spans.map(({ field, nodeId, min, mean, max }, i) => {
          return [spans[i - 1]?.field === field ? '' : field, nodeId, min, mean, max];
        }),
        textColumns: [0, 1],
      });

export function findingLines(title: string, findings: Finding[]): string[] {
  if (findings.length === 0) return [];
  const items = findings.map(({ nodeId, field, problem, change }, i) => {
    const number = `${i + 1}. `;
    const subject = [nodeId, field].filter(Boolean).join(', ');
    return [
      ...paragraph(subject ? `${subject}: ${problem}` : problem, number),
      ...paragraph(change, ' '.repeat(number.length)),
    ];
  });
  return joinSections([[title], ...items]);
}

export const tally = (findings: number, notes: number): string =>
  `${findings === 0 ? 'No findings' : counted(findings, 'finding')}${notes > 0 ? `, ${counted(notes, 'note')}` : ''}.`;
