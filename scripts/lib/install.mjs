// Installs pinned programs and packages, once for each set of pins.
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { announce, cacheFolder, findProgram, root, run, stop } from './shell.mjs';

const digest = (text) => createHash('sha256').update(text).digest('hex').slice(0, 10);

/** The folder of a conda-forge environment that holds exactly these packages. */
export async function condaEnvironment(name, packages) {
  const prefix = join(cacheFolder, `${name}-${digest(packages.join(' '))}`);
  const finished = join(prefix, '.installed');
  if (existsSync(finished)) return prefix;

  const conda =
    findProgram('micromamba', 'mamba', 'conda') ??
    stop(`micromamba, mamba or conda must be on PATH to install ${name}; none was found.`);
  announce(`Installing ${name} into ${prefix} (once)`);
  rmSync(prefix, { recursive: true, force: true });
  await run(
    conda,
    ['create', '-y', '-p', prefix, '--override-channels', '-c', 'conda-forge', ...packages],
    { failure: `could not install ${packages.join(' ')} from conda-forge.` },
  );
  writeFileSync(finished, '');
  return prefix;
}

/** Installs the locked npm packages of the manifest in `folder`. */
export async function npmPackages(folder = root) {
  const wanted = digest(readFileSync(join(folder, 'package-lock.json')));
  const stamp = join(folder, 'node_modules', '.installed');
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === wanted) return;

  const manifest = relative(root, join(folder, 'package.json'));
  announce(`Installing the npm packages of ${manifest}`);
  // `npm pack --dry-run` and `npm install -g` pass their flags down to this install.
  await run('npm', ['ci', '--ignore-scripts', '--include=dev', '--no-dry-run', '--no-global'], {
    cwd: folder,
    failure: `could not install the npm packages of ${manifest}.`,
  });
  writeFileSync(stamp, wanted);
}

/** A browser named by a setting or found on PATH; root gets Debian's package installed. */
async function browser({ setting, programs, debianPackage }) {
  const found = process.env[setting] ?? findProgram(...programs);
  if (found) return found;

  const advice = `install ${debianPackage}, or set ${setting} to its path.`;
  if (process.getuid?.() !== 0 || !findProgram('apt-get')) stop(`no browser found: ${advice}`);
  announce(`Installing ${debianPackage} through apt`);
  const failure = `apt failed: ${advice}`;
  const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' };
  await run('apt-get', ['update', '-q'], { env, failure });
  // An interrupted install would leave the system's packages half configured.
  await run('apt-get', ['install', '-y', '-q', debianPackage], { env, failure, mustFinish: true });
  return findProgram(...programs);
}

export const chromiumPath = () =>
  browser({
    setting: 'CROSSTALLY_CHROMIUM',
    programs: ['chromium', 'chromium-browser', 'google-chrome'],
    debianPackage: 'chromium',
  });

export const firefoxPath = () =>
  browser({
    setting: 'CROSSTALLY_FIREFOX',
    programs: ['firefox-esr', 'firefox'],
    debianPackage: 'firefox-esr',
  });

export const webkitDriverPath = () =>
  browser({
    setting: 'CROSSTALLY_WEBKIT_DRIVER',
    programs: ['WebKitWebDriver'],
    debianPackage: 'webkit2gtk-driver',
  });

/** WebKitGTK has no headless mode, so it needs a display. */
export const xvfbPath = () =>
  browser({ setting: 'CROSSTALLY_XVFB', programs: ['Xvfb'], debianPackage: 'xvfb' });
