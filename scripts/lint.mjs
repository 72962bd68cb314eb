// Checks layout and lint on all code. `--fix` rewrites layout and does no more.
// Name steps (clang-format, prettier, eslint, portal-types, command-types, clang-tidy) to run only
// those; after clang-tidy, further words choose the folders whose names hold them.
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { npmPackages } from './lib/install.mjs';
import { inParallel } from './lib/parallel.mjs';
import { installPortalPackages } from './lib/portal.mjs';
import { announce, root, run, stop } from './lib/shell.mjs';
import { configure, toolchain } from './lib/toolchain.mjs';

// Exiting ends the linters, which the signal alone would leave running.
process.on('SIGTERM', () => process.exit(143));

const words = process.argv.slice(2).filter((word) => word !== '--fix');
const fix = process.argv.includes('--fix');
await npmPackages();
const { tool, env } = await toolchain();
const npmTool = (name, ...args) => run(join(root, 'node_modules/.bin', name), args);
const withPortalTypes = (...args) => installPortalPackages().then(() => npmTool(...args));

/** The compilation units to check: those of the native build, and what only Emscripten builds. */
async function tidyUnits() {
  const units = new Map();
  for (const flavour of ['native', 'wasm']) {
    const folder = await configure(flavour);
    await run(tool('ninja'), ['-C', folder, '--quiet', 'build.ninja'], { env, stdio: 'ignore' });
    for (const { file } of JSON.parse(readFileSync(join(folder, 'compile_commands.json')))) {
      const name = file.replace(folder, '');
      if (!units.has(name)) units.set(name, { flavour, folder, file });
    }
  }
  const chosen = words
    .slice(words.indexOf('clang-tidy') + 1)
    .filter((word) => !Object.hasOwn(steps, word));
  const isChosen = (name) => chosen.length === 0 || chosen.some((word) => name.includes(word));
  return [...units].filter(([name]) => isChosen(name)).map(([, unit]) => unit);
}

async function tidyTasks() {
  const emscripten = execFileSync(tool('em++'), ['--cflags', '-Wno-version-check'], { env });
  const wasmFlags = String(emscripten).trim().split(/\s+/);
  return (await tidyUnits()).map(({ flavour, folder, file }) => () => {
    const extra = flavour === 'wasm' ? [...wasmFlags, '-Wno-everything'] : [];
    const args = ['--quiet', '-p', folder, ...extra.map((flag) => `--extra-arg=${flag}`), file];
    return run(tool('clang-tidy'), ['--extra-arg=-fno-caret-diagnostics', ...args], { env });
  });
}

function cppFiles() {
  const listing = ['ls-files', '--cached', '--others', '--exclude-standard', '*.cpp', '*.hpp'];
  const files = String(execFileSync('git', listing, { cwd: root })).split('\n');
  return files.filter((file) => file && existsSync(join(root, file)));
}

// Each gives its tasks. All share the cores, so that none waits for a step that can use only one.
const steps = {
  'clang-format': () => [
    () => run(tool('clang-format'), [...(fix ? ['-i'] : ['--dry-run', '--Werror']), ...cppFiles()]),
  ],
  prettier: () => [() => npmTool('prettier', fix ? '--write' : '--check', '--log-level=warn', '.')],
  eslint: () => [() => withPortalTypes('eslint', '--max-warnings=0', '.')],
  'portal-types': () => [() => withPortalTypes('tsc', '--project', 'demo')],
  'command-types': () => [() => npmTool('tsc', '--project', 'web/cli')],
  'clang-tidy': tidyTasks,
};

const offered = fix ? ['clang-format', 'prettier'] : Object.keys(steps);
const names = offered.filter((name) => words.length === 0 || words.includes(name));
if (names.length === 0) stop(`name one of the steps ${offered.join(', ')}.`);
announce(names.join(', '));
const tasks = await Promise.all(names.map((name) => steps[name]()));
await inParallel(tasks.flat(), (task) => task());
