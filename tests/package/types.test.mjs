// The packed types, compiled under strict TypeScript with the programs in types/.
import assert from 'node:assert/strict';
import { cp, mkdir, mkdtemp, rm, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { root } from '../../scripts/lib/shell.mjs';
import { blocks } from '../docs/manual.mjs';
import { exec, here, pack, project } from './consumer.mjs';

let scratch, folder;
before(async () => {
  scratch = await mkdtemp(join(tmpdir(), 'crosstally-types-'));
  folder = await project(scratch, await pack(scratch));
  await cp(join(here, 'types'), folder, { recursive: true });
  await writeFile(join(folder, 'manual.ts'), blocks('docs/typescript.md', 'ts').join('\n'));
  await mkdir(join(folder, 'node_modules/@types'));
  for (const name of ['node_modules/@types/node', 'node_modules/@types/react']) {
    await symlink(join(root, name), join(folder, name));
  }
});
after(() => rm(scratch, { recursive: true }));

async function assertCompiles(options, ...files) {
  const strict = '--strict --exactOptionalPropertyTypes --noUncheckedIndexedAccess --noEmit';
  const all = `${strict} --target es2022 --module nodenext --resolveJsonModule ${options}`;
  const tsc = join(root, 'node_modules/.bin/tsc');
  assert.equal(await exec(folder, tsc, ...all.split(' '), ...files), '');
}

test('a result follows its request, and network.json can be imported', () =>
  assertCompiles(
    '--lib es2022,dom',
    'results.ts',
    'hooks.ts',
    'imported.ts',
    'manual.ts',
    'browser-only.ts',
  ));

test('crosstally and crosstally/local need no DOM types', () =>
  assertCompiles('--lib es2022 --types node', 'node-only.ts'));
