#!/usr/bin/env node
// The `crosstally` command.
import { codeOf, messageOf, Status } from './failure.js';
import { tell } from './output/terminal.js';
import { createProgram } from './program.js';

// A reader such as `head` may leave early. That is no whole answer, but needs no message.
process.stdout.on('error', (cause) => {
  if (codeOf(cause) !== 'EPIPE') tell(`crosstally: The output failed: ${messageOf(cause)}`);
  process.exit(Status.error);
});

try {
  await createProgram().parseAsync();
} catch (cause) {
  tell(`crosstally: ${messageOf(cause)}`);
  process.exitCode = Status.error;
}
