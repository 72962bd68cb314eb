// What the package holds beside this program, which is bundled as dist/cli/main.js.
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const inPackage = (path: string) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

export const builtPortal = inPackage('dist/portal');
export const manualPage = inPackage('docs/command-line.md');

export const { version } = JSON.parse(readFileSync(inPackage('package.json'), 'utf8')) as {
  version: string;
};
