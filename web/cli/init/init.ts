// `crosstally init`: writes a portal folder, and says what is left to decide.
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { nodeLines } from '../check/check.js';
import { findingLines, spanLines, type Finding } from '../check/findings.js';
import { inspect } from '../check/inspect.js';
import { fail, messageOf, Status } from '../failure.js';
import { readObjectOption } from '../json-input.js';
import { withNetwork } from '../network-file.js';
import { withProgress, type Report } from '../output/progress.js';
import { joinSections } from '../output/table.js';
import { paragraph, print, tell } from '../output/terminal.js';
import { counted, listed } from '../output/words.js';
import { builtPortal, version } from '../package-files.js';
import { dataExtension } from './addresses.js';
import { copyFiles, dataUrlOf, placeFiles, type Placement } from './data-files.js';
import { draftNetwork, type Draft } from './draft.js';
import { layOut } from './json-layout.js';
import { isPresent, planPortal, writePortal } from './portal-files.js';
import { examine, readArguments, type Given, type Source, type SourceOptions } from './sources.js';

interface InitOptions {
  load?: string;
  update?: boolean;
  timeout?: number;
}

const emptyNetworkFile = () => readFileSync(join(builtPortal, 'network.json'), 'utf8');

function nextSteps(folder: string): string[] {
  const word = /^[\w./-]+$/.test(folder) ? folder : `"${folder}"`;
  return [
    `Edit ${join(folder, 'network.json')}, and then:`,
    `  crosstally check ${word}`,
    `  crosstally preview ${word}`,
  ];
}

/** Writes or renews the portal's own files, around a network.json that may be there. */
async function portalAlone(folder: string, isUpdate: boolean): Promise<Status> {
  const networkPath = join(folder, 'network.json');
  const hasNetwork = isPresent(networkPath);
  if (isUpdate && !hasNetwork) fail(`${folder} has no network.json, so it is no portal to update.`);
  const plan = planPortal(folder, isUpdate);
  writePortal(folder, plan);
  if (!hasNetwork) writeFileSync(networkPath, emptyNetworkFile(), { flag: 'wx' });

  const isChanged = plan.write.length + plan.remove.length > 0;
  const kept = [...(hasNetwork ? ['network.json'] : []), ...plan.keep];
  await print([
    `${folder} ${isChanged ? 'now' : 'already'} holds the portal of Crosstally ${version}.`,
    ...(kept.length > 0 ? [`Kept as you wrote them: ${listed(kept)}.`] : []),
    ...(isUpdate ? [] : nextSteps(folder)),
  ]);
  return Status.ok;
}

async function examineAll(given: Given[], options: SourceOptions, report: Report) {
  const sources: Source[] = [];
  const failures: string[] = [];
  for (const [i, each] of given.entries()) {
    report(`Reading ${each.name}, ${i + 1} of ${given.length}`);
    await examine(each, options).then(
      (source) => sources.push(source),
      (cause: unknown) => failures.push(messageOf(cause)),
    );
  }
  return { sources, failures };
}

function contentOf({ dictionary, nodes, identifiers }: Draft) {
  const { portal } = JSON.parse(emptyNetworkFile()) as { portal: object };
  return {
    portal: { ...portal, ...(identifiers.length > 0 && { hidden: identifiers }) },
    network: { dictionary, remoteNodes: nodes },
  };
}

function decisionsOf({ identifiers, nodes, notes }: Draft): Finding[] {
  const members = nodes.filter(({ requests }) => requests).map(({ displayName }) => displayName);
  const decisions = [
    identifiers.length > 0 && {
      code: 'identifiers',
      problem: `These may be identifiers: ${listed(identifiers, 30)}. Their values were not copied, and the portal hides them, which is no access control.`,
      change:
        'Remove from the dictionary those that the network should not offer. To count people, name their id under "entities".',
    },
    members.length > 0 && {
      code: 'sign_in',
      problem: `A token was needed for ${listed(members)}, whose values were not copied.`,
      change: 'Set "signIn" under "portal", so that members can bring their own.',
    },
  ];
  return [...notes, ...decisions.filter((decision) => decision !== false)];
}

const publicFileLines = (placements: Placement[]) =>
  placements.length === 0
    ? []
    : paragraph(
        `A data file in the folder is public: anyone who can open the portal can download all of ` +
          `${listed(placements.map(({ name }) => name))}, even columns that the dictionary leaves ` +
          'out. Publish the folder only if every row may be seen.',
      );

async function portalFrom(folder: string, texts: string[], given: InitOptions): Promise<Status> {
  const networkPath = join(folder, 'network.json');
  if (isPresent(networkPath)) {
    fail(
      `${networkPath} exists, and is never overwritten. Draft into a new folder and copy what ` +
        "you need, or renew only the portal's files with --update.",
    );
  }
  const plan = planPortal(folder, false);
  const named = readArguments(texts);
  const paths = named.flatMap(({ place }) => (typeof place === 'string' ? place : []));
  const placements = placeFiles(paths, folder);
  const load = given.load === undefined ? undefined : await readObjectOption(given.load, '--load');
  const options = { timeout: given.timeout, load };

  const { sources, failures } = await withProgress((report) => examineAll(named, options, report));
  if (failures.length > 0) {
    tell(...failures.map((failure) => `crosstally: ${failure}`), 'Nothing was written.');
    return Status.error;
  }
  for (const source of sources) {
    const placement = placements.find(({ from }) => from === source.path);
    if (placement) source.settings.dataUrl = dataUrlOf(placement);
  }
  const draft = draftNetwork(sources);
  const written = { folder: resolve(folder), content: contentOf(draft) };
  // The engine may refuse the whole, as when one node is given twice.
  await withNetwork(written, options, () => Promise.resolve());

  writePortal(folder, plan);
  copyFiles(placements, folder);
  writeFileSync(networkPath, `${layOut(written.content)}\n`, { flag: 'wx' });
  const fields = counted(Object.keys(draft.dictionary).length, 'field');
  await print([
    `Wrote a portal of ${counted(sources.length, 'node')} and ${fields} into ${folder}.`,
    ...publicFileLines(placements),
    '',
  ]);

  const inspection = await withProgress((report) => inspect(written, options, report));
  await print(
    joinSections([
      nodeLines(inspection),
      spanLines(inspection.spans),
      findingLines('Left to decide', [...inspection.findings, ...decisionsOf(draft)]),
      nextSteps(folder),
    ]),
  );
  return Status.ok;
}

export function init(folder: string, sources: string[], options: InitOptions): Promise<Status> {
  if (/^https?:/i.test(folder) || statSync(folder, { throwIfNoEntry: false })?.isFile()) {
    fail('Name the folder first, and then the sources: crosstally init portal SOURCE...');
  }
  if (options.update && sources.length > 0) fail('--update takes no sources: edit network.json.');
  if (options.load && sources.every((text) => /^https?:/.test(text) && !dataExtension.test(text))) {
    fail('--load is for data files, and none is given.');
  }
  return sources.length > 0
    ? portalFrom(folder, sources, options)
    : portalAlone(folder, options.update ?? false);
}
