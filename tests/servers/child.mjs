// Runs a server in a child process that cannot outlive this one.
import { fork } from 'node:child_process';

/**
 * Forks `script`, sends it `settings` and resolves to its first message plus `stop()`.
 * The child must end when its IPC channel closes, which also covers this process being killed.
 */
export async function startChild(name, script, settings, env = {}) {
  // Its own process group keeps Ctrl-C from interrupting the child's clean-up.
  const child = fork(script, {
    detached: true,
    execArgv: [],
    env: { ...process.env, ...env },
    stdio: ['ignore', 'pipe', 'pipe', 'ipc'],
  });
  let log = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream.on('data', (chunk) => (log = (log + chunk).slice(-8000)));
  }
  const exited = new Promise((resolve) => child.once('exit', resolve));

  const ready = await new Promise((resolve, reject) => {
    child.once('message', resolve);
    child.once('error', reject);
    child.once('close', () => reject(new Error(`${name} did not start:\n${log}`)));
    child.send(settings);
  });
  // A forgotten stop() must not hang a test file.
  for (const handle of [child, child.channel, child.stdout, child.stderr]) handle.unref();

  async function stop() {
    child.ref();
    if (child.connected) child.disconnect();
    await exited;
  }
  return { ...ready, stop };
}
