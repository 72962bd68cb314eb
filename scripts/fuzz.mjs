// Fuzzes each target in tests/fuzz, or those that are named, for a minute or `--seconds N`.
// `--short` is the run of `npm test`: a few seeded changes to the seeds alone, which must
// still reach their goals.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { parseArgs } from 'node:util';
import { dictionary, goals, seeds } from '../tests/fuzz/seeds.mjs';
import { inParallel } from './lib/parallel.mjs';
import { announce, root, stop } from './lib/shell.mjs';
import { compile, toolchain } from './lib/toolchain.mjs';

const shortRuns = 150;
// Recording where each block was allocated would take much of the time. Repeating a finding does.
const sanitizerSettings = {
  ASAN_OPTIONS: 'malloc_context_size=0',
  UBSAN_OPTIONS: 'print_stacktrace=1',
};

const { values: options, positionals } = parseArgs({
  options: { short: { type: 'boolean' }, seconds: { type: 'string', default: '60' } },
  allowPositionals: true,
});
const known = Object.keys(seeds);
for (const name of positionals) {
  if (!known.includes(name)) stop(`there is no fuzz target "${name}": use ${known.join(', ')}.`);
}
if (!/^[1-9]\d*$/.test(options.seconds)) stop('--seconds must be a whole number above 0.');

// The tests' own build is there already, but a long run repays an optimised one.
const program = join(await compile(options.short ? 'native' : 'optimised', 'fuzzer'), 'fuzzer');
const { env } = await toolchain();

/** Writes a target's seeds and dictionary, and gives libFuzzer's arguments. */
function prepare(target) {
  const folder = join(root, 'build/fuzz', target);
  const [fresh, grown, words] = ['seeds', 'corpus', 'words'].map((name) => join(folder, name));
  rmSync(fresh, { recursive: true, force: true });
  for (const each of [fresh, grown]) mkdirSync(each, { recursive: true });
  seeds[target].forEach((lines, i) => {
    const texts = lines.map((line) => (typeof line === 'string' ? line : JSON.stringify(line)));
    writeFileSync(join(fresh, String(i)), texts.join('\n'));
  });
  writeFileSync(words, dictionary.map((word) => JSON.stringify(word)).join('\n'));
  const common = [`-dict=${words}`, `-artifact_prefix=${folder}/`, '-max_len=8192', '-timeout=60'];
  return options.short
    ? [...common, '-seed=1', `-runs=${shortRuns}`, '-reload=0', fresh]
    : [...common, `-max_total_time=${options.seconds}`, grown, fresh];
}

const showing = options.short ? { CROSSTALLY_FUZZ_SHOW: '1' } : {};
const failed = [];
await inParallel(positionals.length > 0 ? positionals : known, async (target) => {
  // Leaks are still looked for, once, at the end.
  const child = spawn(program, [...prepare(target), '-print_funcs=0', '-detect_leaks=0'], {
    env: { ...sanitizerSettings, ...env, ...showing, CROSSTALLY_FUZZ_TARGET: target },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const [shown, log, [status]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, 'close'),
  ]);
  if (status === 0 && options.short && !shown.includes(goals[target])) {
    stop(`no seed of ${target} gets as far as ${goals[target]}: update them in tests/fuzz.`);
  }
  if (status === 0) return announce(`${target}: ${/^Done .*/m.exec(log)}`);
  failed.push(target);
  console.error(log.replace(/^#\d+\t.*\n/gm, ''));
  announce(`Repeat it with: CROSSTALLY_FUZZ_TARGET=${target} ${program} FILE`);
});
if (failed.length > 0) stop(`the fuzzer has findings in ${failed.join(', ')}.`);
