// Tries each stated limit on the real engine: at a tenth of it, at it, and just past it. Each try is
// a process of its own, under a cap on memory and time. Words after the command choose cases.
import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { figure, printTable, size } from './harness.mjs';
import { cases } from './limits/cases.mjs';

const capMs = 60_000;
const memoryCaps = ['--max-old-space-size=2048', `--wasm-max-mem-pages=${2 ** 31 / 65_536}`];
const runner = fileURLToPath(new URL('limits/try.mjs', import.meta.url));

async function attempt(name, amount) {
  const args = [...memoryCaps, runner, name, amount];
  try {
    return JSON.parse(
      (await promisify(execFile)(process.execPath, args, { timeout: capMs })).stdout,
    );
  } catch ({ killed, stderr }) {
    return { failure: killed ? 'out of time' : `crashed: ${/^.*Error.*/m.exec(stderr)}` };
  }
}

const words = process.argv.slice(2);
const rows = [];
for (const [name, { limit, refusal, past }] of Object.entries(cases)) {
  if (words.length > 0 && !words.some((word) => name.includes(word))) continue;
  const row = { Limit: name, Amount: limit.toLocaleString('en') };
  const amounts = { 'A tenth': Math.ceil(limit / 10), 'At it': limit };
  if (refusal) amounts['Past it'] = past;
  for (const [column, amount] of Object.entries(amounts)) {
    const { ms, bytes, failure } = await attempt(name, amount);
    const isRight = column === 'Past it' ? refusal.test(failure) : !failure;
    row[column] = isRight ? `${figure(ms)} ms, ${size(bytes)}` : `WRONG: ${failure ?? 'accepted'}`;
    if (!isRight) process.exitCode = 1;
  }
  console.error(Object.values(row).join(' | '));
  rows.push(row);
}
printTable('Limits: time, and the peak memory of the process', rows);
