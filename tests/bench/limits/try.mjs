// Runs one case at one amount, and prints `{ ms, bytes, failure }`. Making the input is not timed.
import { cases } from './cases.mjs';

const [name, amount] = process.argv.slice(2);
const work = await cases[name].prepare(Number(amount));
const started = performance.now();
const failure = await work().then(
  (result) => result?.nodes?.find?.(({ errors }) => errors)?.errors ?? result?.errors?.[0]?.message,
  (error) => `${error.code}: ${error.message}`,
);
const ms = performance.now() - started;
console.log(JSON.stringify({ ms, bytes: process.resourceUsage().maxRSS * 1024, failure }));
