// Reads the JSON that the operator wrote: network.json, and options such as --request.
import { readFile } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { fail, failWith, messageOf } from './failure.js';

export type JsonObject = Record<string, unknown>;

export const isObject = (value: unknown): value is JsonObject =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** A member by a name that came from a user or a node, and so may be `constructor`. */
export const own = <Value>(object: Record<string, Value> | undefined, name: string) =>
  object && Object.hasOwn(object, name) ? object[name] : undefined;

function decode(bytes: Uint8Array, name: string): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch (cause) {
    return fail(`${name} is not UTF-8 text. Save it again with that encoding.`, cause);
  }
}

export const readText = async (path: string): Promise<string> =>
  decode(await readFile(path).catch(failWith(`Cannot read ${path}`)), path);

export function parseJson(text: string, name: string): unknown {
  if (text.trim() === '') fail(`${name} is empty.`);
  try {
    return JSON.parse(text);
  } catch (cause) {
    const message = messageOf(cause).replace(
      /(?: in JSON)? at position (\d+).*/,
      (_, at: string) => ` on line ${text.slice(0, Number(at)).split('\n').length}`,
    );
    const advice = 'JSON takes straight double quotes, and no comments or trailing commas.';
    return fail(`${name} is not valid JSON: ${message}. ${advice}`, cause);
  }
}

async function textOfOption(given: string, name: string): Promise<string> {
  if (given === '-') return decode(await buffer(process.stdin), name);
  if (given.startsWith('@')) return readText(given.slice(1));
  if (/^[^{]*\.json$/i.test(given)) fail(`${name} takes JSON. To read a file, write @${given}.`);
  return given;
}

/** The object that an option gives: as JSON, as @FILE, or as `-` for standard input. */
export async function readObjectOption(given: string | undefined, name: string) {
  if (given === undefined) return {};
  const value = parseJson(await textOfOption(given, name), name);
  return isObject(value) ? value : fail(`${name} must be a JSON object, in braces.`);
}
