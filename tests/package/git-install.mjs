// Installs the last commit from a git URL, which compiles the engine: `npm run test:git-install`.
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { root } from '../../scripts/lib/shell.mjs';
import { awkward, startNetwork } from '../servers/index.mjs';
import { assertCounts } from '../support/assert-counts.mjs';
import { directCount } from '../support/direct-count.mjs';
import { countInNode, exec, project } from './consumer.mjs';

test('installs from a git URL, and counts in Node', async (t) => {
  const scratch = await mkdtemp(join(tmpdir(), 'crosstally-git-'));
  t.after(() => rm(scratch, { recursive: true }));
  const commit = (await exec(root, 'git', 'rev-parse', 'HEAD')).trim();
  const folder = await project(scratch, `git+${pathToFileURL(root)}#${commit}`);

  const dataset = awkward();
  const { network, stop } = await startNetwork(dataset, { hub: false });
  t.after(stop);
  const expected = directCount(dataset, { aggregations: ['status'] });
  assertCounts(await countInNode(folder, network), expected);
});
