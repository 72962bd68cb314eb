// Adds the `crosstally` command to dist/, with the portal that it writes.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { modulesFolder } from './embed.mjs';
import { licencesOf } from './licences.mjs';
import { bundlePortal } from './portal.mjs';
import { announce, root } from './shell.mjs';

// Commander is CommonJS, and requires Node's own modules.
const defineRequire = `import { createRequire } from 'node:module';
const require = createRequire(import.meta.url);`;

export async function bundleCommand() {
  announce('Bundling the command and its portal');
  const { build } = await import('esbuild');
  const { metafile } = await build({
    absWorkingDir: root,
    entryPoints: ['web/cli/main.ts', 'web/cli/served-node.ts'],
    outdir: 'dist/cli',
    // Its libraries are bundled, so that the package needs no other. The engine is the package's own.
    external: ['crosstally'],
    banner: { js: defineRequire },
    alias: { 'crosstally-modules': modulesFolder },
    // GraphQL otherwise makes slow checks that are meant for development.
    define: { 'process.env.NODE_ENV': '"production"' },
    bundle: true,
    // Only `serve` loads its server and its index.
    splitting: true,
    metafile: true,
    platform: 'node',
    format: 'esm',
    target: 'node20',
  });
  writeFileSync(join(root, 'dist/cli/licences.txt'), licencesOf(metafile, root));
  await bundlePortal(join(root, 'dist/portal'));
}
