import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { build } from 'esbuild';
import { root } from '../../scripts/lib/shell.mjs';

test("the writer's module is a chunk that crosstally/local loads only on demand", async () => {
  const { metafile } = await build({
    absWorkingDir: root,
    entryPoints: ['dist/local.js'],
    outdir: join(root, 'build/unused'),
    bundle: true,
    splitting: true,
    format: 'esm',
    packages: 'external',
    metafile: true,
    write: false,
    logLevel: 'silent',
  });
  const importsOf = (path, kind) =>
    metafile.inputs[path].imports
      .filter((each) => each.kind === kind && !each.external)
      .map((each) => each.path);
  const atOnce = new Set(['dist/local.js']);
  for (const path of atOnce)
    for (const next of importsOf(path, 'import-statement')) atOnce.add(next);
  const onDemand = [...atOnce].flatMap((path) => importsOf(path, 'dynamic-import'));

  const holds = (name) => (path) => path.startsWith(`dist/chunks/${name}-`);
  assert.ok([...atOnce].some(holds('local')));
  assert.ok(![...atOnce].some(holds('writer')));
  assert.ok(onDemand.some(holds('writer')));
});
