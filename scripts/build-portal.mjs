// Builds the portal as a folder for any static host. `--demo` adds the demonstration's records,
// which the browser then indexes by itself.
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { writeStaticDemo } from '../demo/showcase/static-demo.mjs';
import { bundlePortal } from './lib/portal.mjs';
import { announce, root } from './lib/shell.mjs';

const { demo } = parseArgs({ options: { demo: { type: 'boolean' } } }).values;
await import('./build.mjs');

const folder = join(root, 'build', demo ? 'demo' : 'portal');
announce('Bundling the portal');
await (demo ? writeStaticDemo : bundlePortal)(folder);
const next = demo ? 'Copy it' : 'List your nodes in its network.json, and copy it';
console.log(`The portal is in ${folder}. ${next} to any static host.`);
