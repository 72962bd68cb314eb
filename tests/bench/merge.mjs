// Merging stored replies, beside plain JavaScript and Arranger's own merge function.
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { root } from '../../scripts/lib/shell.mjs';
import { arrangerMergeUrl } from '../servers/index.mjs';

import { figure, inBrowser, printTable, serveReply, size, times } from './harness.mjs';
import { storedReplies } from './page/stored-replies.mjs';

const fromMemory = [
  { nodes: 3, fields: 1, keys: 20 },
  { nodes: 3, fields: 12, keys: 20 },
  { nodes: 50, fields: 1, keys: 20 },
  { nodes: 50, fields: 12, keys: 20 },
  { nodes: 10, fields: 4, keys: 200 },
  { nodes: 3, fields: 1, keys: 5000, arranger: true },
  { nodes: 3, fields: 2, keys: 5000 },
  { nodes: 10, fields: 3, keys: 5000, arranger: true },
  { nodes: 10, fields: 3, keys: 5000, byNode: true },
  { nodes: 10, fields: 3, keys: 5000, style: 'uuids' },
  { nodes: 10, fields: 3, keys: 5000, style: 'urls' },
  { nodes: 50, fields: 40, keys: 20 },
  { nodes: 50, fields: 1, keys: 5000 },
  { nodes: 3, fields: 1, keys: 100_000 },
  { nodes: 10, fields: 1, keys: 100_000 },
];
const overHttp = [
  { nodes: 3, fields: 12, keys: 20 },
  { nodes: 10, fields: 3, keys: 5000 },
  { nodes: 3, fields: 1, keys: 100_000 },
];

// The merge function needs none of what its module imports, which would not load in a page.
async function bundleArrangerMerge() {
  const withoutImports = {
    name: 'without-imports',
    setup(bundler) {
      bundler.onResolve({ filter: /^\.\./ }, ({ path }) => ({ path, namespace: 'empty' }));
      bundler.onLoad({ filter: /./, namespace: 'empty' }, () => ({
        contents: 'module.exports = {}',
      }));
    },
  };
  await build({
    entryPoints: [fileURLToPath(await arrangerMergeUrl())],
    outfile: join(root, 'build/peers/arranger-merge.js'),
    bundle: true,
    format: 'esm',
    plugins: [withoutImports],
  });
}

function row({ nodes, fields, keys, style, byNode }, { bytes, ours, plain, arranger, grownBytes }) {
  return {
    'Nodes × fields × keys': [`${nodes} × ${fields} × ${figure(keys)}`, style, byNode && 'byNode']
      .filter(Boolean)
      .join(', '),
    Replies: size(bytes),
    'Crosstally (ms)': ours,
    'Plain JavaScript (ms)': plain,
    Speed: times(plain, ours),
    'Memory growth / replies': bytes >= 1e6 ? grownBytes / bytes : undefined,
    "Against Arranger's merge": arranger && times(arranger, ours),
  };
}

await bundleArrangerMerge();
await inBrowser(
  async ({ call, reload }) => {
    const rows = [];
    for (const shape of fromMemory) {
      rows.push(row(shape, await call('merge', 'timeMerge', shape)));
      await reload();
    }
    printTable('Merging replies from memory', rows.splice(0));

    for (const shape of overHttp) {
      const servers = await Promise.all(storedReplies(shape).replies.map(serveReply));
      const urls = servers.map(({ origin }) => `${origin}/graphql`);
      rows.push(row(shape, await call('merge', 'timeMerge', { ...shape, urls })));
      await Promise.all(servers.map((server) => server.stop()));
      await reload();
    }
    printTable('The same over HTTP, by the default transport', rows);
  },
  { folders: { '/peers': 'build/peers' } },
);
