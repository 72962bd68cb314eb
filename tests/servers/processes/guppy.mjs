// Child process: one Guppy server, whose settings are in the environment and in `config`.
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { Server } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

process.on('disconnect', () => process.exit());
const [{ config }] = await once(process, 'message');

const folder = mkdtempSync(join(tmpdir(), 'crosstally-guppy-'));
process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
process.env.GUPPY_CONFIG_FILEPATH = join(folder, 'config.json');
writeFileSync(process.env.GUPPY_CONFIG_FILEPATH, JSON.stringify(config));

// Guppy has no setting for its address, and would listen on every interface.
const { listen } = Server.prototype;
Server.prototype.listen = function (_port, initialize) {
  return listen.call(this, 0, '127.0.0.1', async () => {
    await initialize();
    process.send({ port: this.address().port });
  });
};
createRequire(new URL('../guppy/', import.meta.url))('@gen3/guppy/dist/server/server.js');
