// Every test of the `crosstally` command, for a project that has installed the package.
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, before } from 'node:test';
import { startBrowser } from '../../support/browser.mjs';
import check from './check.mjs';
import { startClinic } from './clinic.mjs';
import exporting from './export.mjs';
import help from './help.mjs';
import init from './init.mjs';
import preview from './preview.mjs';
import query from './query.mjs';
import walkthrough from './walkthrough.mjs';

/** `install(scratch)` resolves to the project's folder. Gives the stage, which is set once tests run. */
export function testCommands(install) {
  const stage = {};
  let scratch;
  before(async () => {
    scratch = await mkdtemp(join(tmpdir(), 'crosstally-commands-'));
    stage.project = await install(scratch);
    stage.clinic = await startClinic();
    stage.browser = await startBrowser({
      folders: { '/installed': join(stage.project, 'node_modules/crosstally/dist') },
    });
  });
  after(async () => {
    await Promise.all([stage.browser?.stop(), stage.clinic?.stop()]);
    await rm(scratch, { recursive: true });
  });
  for (const topic of [help, init, preview, check, query, exporting, walkthrough]) topic(stage);
  return stage;
}
