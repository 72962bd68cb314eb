// The `crosstally` command of the installed tarball, on real Arranger and OpenSearch nodes.
import { testCommands } from './commands/all.mjs';
import { pack, project } from './consumer.mjs';

testCommands(async (scratch) => project(scratch, await pack(scratch)));
