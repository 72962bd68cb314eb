// The licences of what a bundle holds, which ask that they travel with it.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** `metafile` is esbuild's, with paths that start from `folder`. */
export function licencesOf({ inputs }, folder) {
  const inPackage = /^.*node_modules\/(@[^/]+\/)?[^/]+/;
  const packages = new Set(Object.keys(inputs).flatMap((path) => inPackage.exec(path)?.[0] ?? []));
  const texts = [...packages].map((path) => {
    const home = join(folder, path);
    const read = (name) => readFileSync(join(home, name), 'utf8');
    const { name, license } = JSON.parse(read('package.json'));
    const file = readdirSync(home).find((each) => /^licen[cs]e/i.test(each));
    return `# ${name}\n\n${file ? read(file) : `Licence: ${license}\n`}`;
  });
  return texts.join('\n');
}

const holdersInWasm = {
  nlohmann_json: '2013-2025 Niels Lohmann',
  unordered_dense: '2022 Martin Leitner-Ankerl',
  fast_float: '2021 The fast_float authors',
  Emscripten: '2010-2014 Emscripten authors',
  musl: '2005-2020 Rich Felker, et al.',
};

/** The MIT licences of the libraries in the WebAssembly. Boost and libc++ ask for none in binaries. */
export function licencesInWasm(ownLicence) {
  const texts = Object.entries(holdersInWasm).map(
    ([name, holder]) => `# ${name}\n\n${ownLicence.replace(/(?<=Copyright \(c\) ).*/, holder)}`,
  );
  return texts.join('\n');
}
