import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { test } from 'node:test';
import { manifest } from '../consumer.mjs';
import { expect, workplace } from './support.mjs';

export default function (stage) {
  test('each command has help with examples, and the manual is in the package', async () => {
    const { run } = workplace(stage.project);
    assert.equal((await expect(0, run('--version'))).stdout, `${manifest.version}\n`);
    const { stdout } = await expect(0, run('--help'));
    assert.ok(existsSync(/The manual is at (.*)/.exec(stdout)[1]));
    for (const name of ['init', 'preview', 'check', 'query', 'export', 'serve']) {
      assert.match(
        (await expect(0, run(name, '--help'))).stdout,
        new RegExp(`Examples:\n  crosstally ${name} `),
      );
    }
    assert.match((await expect(1, run('qeury'))).stderr, /Did you mean query/);
    assert.match(
      (await expect(1, run('query', '.', '--format', 'xml'))).stderr,
      /table, csv, json/,
    );
  });
}
