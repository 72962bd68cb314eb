// Child process: one Arranger server, set up the way its packages document.
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** The options with which an operator shows each user their own records. */
function accessOptions(userFilters) {
  if (!userFilters) return {};
  return {
    graphqlOptions: { context: (request) => ({ user: request.headers.authorization }) },
    getServerSideFilter: (context) =>
      userFilters[context?.user] ?? userFilters.nobody ?? { op: 'and', content: [] },
  };
}

const routers = {
  async 'rc.1'({ esHost, index, documentType, network, configs: own, userFilters }) {
    const { default: arranger } = await import('@overture-stack/arranger-graphql-router');
    // It insists on credentials, which OpenSearch ignores.
    const configs = { documentType, esHost, esIndex: index, esUser: 'x', esPass: 'x' };
    return arranger({
      configs: { ...configs, ...own, ...(network && { network }) },
      ...accessOptions(userFilters),
    });
  },

  async '3.0.4'({ esHost, index, documentType, userFilters }) {
    const { default: arranger } = await import('@overture-stack/arranger-server');
    const configsSource = mkdtempSync(join(tmpdir(), 'crosstally-arranger-'));
    process.on('exit', () => rmSync(configsSource, { recursive: true, force: true }));
    writeFileSync(join(configsSource, 'base.json'), JSON.stringify({ documentType, index }));
    return arranger({ esHost, configsSource, ...accessOptions(userFilters) });
  },

  // It reads its projects from an index, and serves each under its id.
  async '2.19.4'({ esHost, index, documentType, userFilters }) {
    const require = createRequire(new URL('../arranger-2/', import.meta.url));
    const { default: arranger } = require('@arranger/server');
    const projectId = `project${process.pid}`;
    const project = { index, name: documentType, active: true, config: { extended: [] } };
    await fetch(`${esHost}/arranger-projects-${projectId}/_doc/type?refresh`, {
      method: 'PUT',
      headers: { 'Content-Type': 'application/json' },
      body: JSON.stringify(project),
    });
    const router = await arranger({ esHost, projectId, ...accessOptions(userFilters) });
    return (request, response, next) => {
      request.url = `/${projectId}${request.url}`;
      router(request, response, next);
    };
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
