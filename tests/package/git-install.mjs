// Installs the last commit from a git URL, which compiles the engine: `npm run test:git-install`.
// It then runs every test of the command.
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { root } from '../../scripts/lib/shell.mjs';
import { awkward, startNetwork } from '../servers/index.mjs';
import { assertCounts } from '../support/assert-counts.mjs';
import { directCount } from '../support/direct-count.mjs';
import { testCommands } from './commands/all.mjs';
import { countInNode, exec, project } from './consumer.mjs';

const commit = (await exec(root, 'git', 'rev-parse', 'HEAD')).trim();
const stage = testCommands((scratch) => project(scratch, `git+${pathToFileURL(root)}#${commit}`));

test('the library counts in Node', async (t) => {
  const dataset = awkward();
  const { network, stop } = await startNetwork(dataset, { hub: false });
  t.after(stop);
  const expected = directCount(dataset, { aggregations: ['status'] });
  assertCounts(await countInNode(stage.project, network), expected);
});
