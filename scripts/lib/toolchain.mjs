// The pinned compilers and C++ libraries, and CMake builds made with them.
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { condaEnvironment } from './install.mjs';
import { announce, cacheFolder, root, run } from './shell.mjs';

const packages = [
  'emscripten=4.0.9',
  'clangxx=21.1.8',
  'compiler-rt=21.1.8',
  'clang-tools=21.1.8',
  'clang-format=21.1.8',
  'cmake=4.4.4',
  'ninja=1.13.2',
  'nlohmann_json=3.12.0',
  'libboost-headers=1.91.0',
  'unordered_dense=4.8.1',
  'fast_float=8.1.0',
  'catch2=3.16.0',
];

/** Installs the toolchain if need be; `tool(name)` is the path of one of its programs. */
export async function toolchain() {
  const prefix = await condaEnvironment('toolchain', packages);
  // The Binaryen that the Emscripten package pulls in is too old for its optimised link.
  const binaryen = await condaEnvironment('binaryen', ['binaryen=121']);
  const env = {
    ...process.env,
    PATH: join(prefix, 'bin') + delimiter + process.env.PATH,
    EM_BINARYEN_ROOT: binaryen,
    EM_CACHE: join(cacheFolder, 'emscripten-4.0.9'),
  };
  return { prefix, env, tool: (name) => join(prefix, 'bin', name) };
}

/** Configures build/<flavour>, and returns that folder. It is `wasm`, `native` or `optimised`. */
export async function configure(flavour) {
  const { prefix, env, tool } = await toolchain();
  const folder = join(root, 'build', flavour);
  const cache = join(folder, 'CMakeCache.txt');
  if (existsSync(join(folder, 'build.ninja')) && readFileSync(cache, 'utf8').includes(prefix))
    return folder;
  // It may have been configured for an earlier toolchain.
  rmSync(folder, { recursive: true, force: true });

  const args = ['-S', root, '-B', folder, '-G', 'Ninja', `-DCROSSTALLY_LIBRARIES=${prefix}`];
  if (flavour === 'optimised') args.push('-DCMAKE_CXX_FLAGS=-O1');
  if (flavour === 'wasm') await run(tool('emcmake'), ['cmake', ...args], { env });
  else await run(tool('cmake'), [...args, `-DCMAKE_CXX_COMPILER=${tool('clang++')}`], { env });
  return folder;
}

/** Builds the named targets, or all, and returns the build folder. */
export async function compile(flavour, ...targets) {
  const folder = await configure(flavour);
  const { env, tool } = await toolchain();
  announce(`Compiling the engine (${flavour})`);
  await run(tool('ninja'), ['-C', folder, ...targets], { env });
  return folder;
}
