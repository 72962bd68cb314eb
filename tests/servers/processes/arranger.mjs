// Child process: one Arranger server, set up the way its packages document.
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const routers = {
  async 'rc.1'({ esHost, index, documentType, network }) {
    const { default: arranger } = await import('@overture-stack/arranger-graphql-router');
    // It insists on credentials, which OpenSearch ignores.
    const configs = { documentType, esHost, esIndex: index, esUser: 'x', esPass: 'x' };
    return arranger({ configs: { ...configs, ...(network && { network }) } });
  },

  async '3.0.4'({ esHost, index, documentType }) {
    const { default: arranger } = await import('@overture-stack/arranger-server');
    const configsSource = mkdtempSync(join(tmpdir(), 'crosstally-arranger-'));
    process.on('exit', () => rmSync(configsSource, { recursive: true, force: true }));
    writeFileSync(join(configsSource, 'base.json'), JSON.stringify({ documentType, index }));
    return arranger({ esHost, configsSource });
  },
};

for (const event of ['disconnect', 'SIGINT', 'SIGTERM']) process.on(event, () => process.exit());

process.once('message', async (settings) => {
  const { default: express } = await import('express');
  const { default: cors } = await import('cors');
  const router = await routers[settings.version](settings);
  const app = express().use(cors(), express.json({ limit: '50mb' }), router);
  const server = app.listen(settings.port, '127.0.0.1');
  await once(server, 'listening');
  process.send({ port: server.address().port });
});
