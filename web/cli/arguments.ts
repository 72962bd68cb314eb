// What the commands share in reading their arguments and writing their help.
import { InvalidArgumentError } from 'commander';
import type { Status } from './failure.js';

export const wholeNumber = (least: number, most: number) => (text: string) => {
  if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
  throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`);
};

export const list = (text: string, earlier: string[] = []) => [
  ...earlier,
  ...text.split(',').flatMap((item) => item.trim() || []),
];

export function webAddress(text: string): URL {
  if (/^https?:\/\//i.test(text) && URL.canParse(text)) return new URL(text);
  throw new InvalidArgumentError('Give an address such as https://portal.example.org.');
}

export const withStatus =
  <Args extends unknown[]>(action: (...args: Args) => Promise<Status>) =>
  async (...args: Args) => {
    process.exitCode = await action(...args);
  };

export const examples = (...lines: string[]) =>
  `\nExamples:\n${lines.map((line) => `  crosstally ${line}`).join('\n')}`;
