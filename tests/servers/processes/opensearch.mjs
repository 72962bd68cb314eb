// Child process: owns one OpenSearch JVM and its temporary folder, and removes both when it ends.
import { execFileSync, spawn } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const nobody = 65534;
const startLimitMs = 180_000;

const settings = {
  'discovery.type': 'single-node',
  'network.host': '127.0.0.1',
  'http.port': 0,
  'transport.port': 0,
  'node.portsfile': true,
  'cluster.routing.allocation.disk.threshold_enabled': false,
  'http.cors.enabled': true,
  'http.cors.allow-origin': '*',
  'http.cors.allow-headers': 'Authorization,Content-Type,Content-Length,X-Requested-With',
};

const logging = `appender.out.type = Console
appender.out.name = out
rootLogger.level = warn
rootLogger.appenderRef.out.ref = out
`;

const folder = fs.mkdtempSync(join(tmpdir(), 'crosstally-opensearch-'));
let jvm;

process.on('exit', () => {
  jvm?.kill('SIGKILL');
  fs.rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
});
for (const event of ['disconnect', 'SIGINT', 'SIGTERM', 'SIGHUP']) {
  // The data is thrown away, so there is nothing for a graceful shutdown to save.
  process.on(event, () => jvm?.kill('SIGKILL') || process.exit());
}

/** The cache may sit in a home folder that only root can enter, so mirror it out of there. */
function mirror(prefix) {
  const copy = join(folder, 'programs');
  try {
    execFileSync('cp', ['-al', prefix, copy], { stdio: 'ignore' });
  } catch {
    // Hard links do not cross file systems.
    fs.rmSync(copy, { recursive: true, force: true });
    execFileSync('cp', ['-a', prefix, copy]);
  }
  return copy;
}

/** An OpenSearch home of our own, since the installed one must stay untouched. */
function createHome(installed) {
  const home = join(folder, 'home');
  for (const name of ['config', 'data', 'logs', 'plugins', 'tmp']) {
    fs.mkdirSync(join(home, name), { recursive: true });
  }
  for (const name of ['bin', 'lib', 'modules']) {
    fs.symlinkSync(join(installed, name), join(home, name));
  }
  const lines = Object.entries(settings).map(([key, value]) => `${key}: ${JSON.stringify(value)}`);
  fs.writeFileSync(join(home, 'config', 'opensearch.yml'), lines.join('\n'));
  fs.writeFileSync(join(home, 'config', 'log4j2.properties'), logging);
  return home;
}

async function waitUntilReady(home) {
  const deadline = Date.now() + startLimitMs;
  while (Date.now() < deadline) {
    try {
      const [address] = fs.readFileSync(join(home, 'logs', 'http.ports'), 'utf8').split('\n');
      const url = `http://${address}`;
      if (address && (await fetch(`${url}/_cluster/health?wait_for_status=yellow`)).ok) return url;
    } catch {
      // Not listening yet.
    }
    await sleep(100);
  }
  throw new Error(`OpenSearch was not ready after ${startLimitMs / 1000} s.`);
}

process.once('message', async ({ prefix }) => {
  // OpenSearch refuses to run as root.
  const isRoot = process.getuid() === 0;
  const programs = isRoot ? mirror(prefix) : prefix;
  const installed = join(programs, 'libexec', 'opensearch');
  const home = createHome(installed);
  if (isRoot) {
    fs.chmodSync(folder, 0o755);
    execFileSync('chown', ['-RhP', `${nobody}:${nobody}`, home]);
  }

  // Calling Java directly spares the five extra JVM starts of bin/opensearch.
  const args = [
    '-Xms1g',
    '-Xmx1g',
    '-XX:+UseG1GC',
    '-XX:-UsePerfData',
    '-Dfile.encoding=UTF-8',
    '-Djava.security.manager=allow',
    '-Djava.locale.providers=SPI,COMPAT',
    '-Dlog4j2.disable.jmx=true',
    `-Djava.io.tmpdir=${join(home, 'tmp')}`,
    `-Dopensearch.path.home=${home}`,
    `-Dopensearch.path.conf=${join(home, 'config')}`,
    '-Dopensearch.distribution.type=tar',
    '-cp',
    join(installed, 'lib', '*'),
    'org.opensearch.bootstrap.OpenSearch',
  ];
  jvm = spawn(join(programs, 'lib', 'jvm', 'bin', 'java'), args, {
    cwd: home,
    env: { HOME: home },
    stdio: ['ignore', 'inherit', 'inherit'],
    ...(isRoot && { uid: nobody, gid: nobody }),
  });
  jvm.on('exit', () => process.exit());
  process.send({ url: await waitUntilReady(home) });
});
