// Packs the built package and installs it as a user would, outside the checkout.
import { execFile } from 'node:child_process';
import { cp, mkdir, mkdtemp, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { npmPackages } from '../../scripts/lib/install.mjs';
import { cacheFolder, root } from '../../scripts/lib/shell.mjs';

export const here = join(root, 'tests/package');
export const manifest = JSON.parse(await readFile(join(root, 'package.json'), 'utf8'));

/** The names that code can be imported by. */
export const entries = Object.keys(manifest.exports)
  .filter((path) => !path.endsWith('.json'))
  .map((path) => path.replace('.', manifest.name));

// `npm test` passes its own settings down, and the test runner its protocol.
const isInherited = ([name]) => /^npm_(package|lifecycle|config_local)|^NODE_TEST/.test(name);
export const env = {
  ...Object.fromEntries(Object.entries(process.env).filter((entry) => !isInherited(entry))),
  NEXT_TELEMETRY_DISABLED: '1',
};

/** Resolves to the output, which a failure shows too. */
export async function exec(cwd, program, ...args) {
  try {
    return (await promisify(execFile)(program, args, { cwd, env })).stdout;
  } catch (cause) {
    throw new Error(`${cause.message}\n${cause.stdout}`, { cause });
  }
}

/**
 * Returns the tarball's path. Before version 11, `npm pack` runs `prepare` even under
 * --ignore-scripts, and would rebuild dist/ under other tests. So it packs a copy without scripts.
 */
export async function pack(folder) {
  const copy = join(folder, 'source');
  const listed = [...manifest.files, 'LICENSE'];
  for (const path of listed) await cp(join(root, path), join(copy, path), { recursive: true });
  await writeFile(join(copy, 'package.json'), JSON.stringify({ ...manifest, scripts: {} }));
  const [{ filename }] = JSON.parse(await exec(copy, 'npm', 'pack', '--ignore-scripts', '--json'));
  return join(copy, filename);
}

/** A new project under `parent` that has installed `source` and nothing else. */
export async function project(parent, source) {
  const folder = await mkdtemp(join(parent, 'project-'));
  await writeFile(join(folder, 'package.json'), '{ "private": true, "type": "module" }');
  await exec(folder, 'npm', 'install', '--no-audit', '--no-fund', '--no-package-lock', source);
  return folder;
}

/** A folder of the bundlers and peers in this manifest. Projects below it can import them. */
export async function installTools() {
  const folder = join(cacheFolder, 'package-tools');
  await mkdir(folder, { recursive: true });
  for (const file of ['package.json', 'package-lock.json']) {
    await cp(join(here, file), join(folder, file));
  }
  await npmPackages(folder);
  return folder;
}

/** Counts the network in a Node process of the project's. */
export async function countInNode(folder, network) {
  await cp(join(here, 'apps/count.mjs'), join(folder, 'count.mjs'));
  return JSON.parse(await exec(folder, process.execPath, 'count.mjs', JSON.stringify(network)));
}
