// Nodes that fail or hold nothing, and data files that a visitor could not fetch.
import { existsSync, realpathSync } from 'node:fs';
import { basename } from 'node:path';
import { adviceFor } from '../credentials.js';
import { dataPathOf } from '../network-file.js';
import { listed } from '../output/words.js';
import { pathWithin } from '../paths.js';
import type { Finding } from './findings.js';
import type { NodeSurvey } from './survey.js';

export function statusFindings({ status, errors, settings }: NodeSurvey): Finding[] {
  const { nodeId, reason, hits, atMost } = status;
  if (reason) {
    const problem = status.status === 'OK' ? 'It answers only in part.' : 'It gives no counts.';
    return [{ code: reason, nodeId, problem, change: adviceFor(status) }];
  }
  if (hits === 0 && atMost === undefined) {
    const change = settings.filter
      ? 'See that its "filter" uses the node\'s own names and values.'
      : 'See that its address names the right data, and whether it needs a token.';
    return [{ code: 'empty', nodeId, problem: 'It counts no records.', change }];
  }
  return [...new Set(errors.values())].map((error) => {
    const names = [...errors].flatMap(([name, each]) => (each === error ? name : []));
    const problem = `It fails when asked for ${listed(names)}.`;
    return { code: 'failed_field', nodeId, problem, change: error };
  });
}

/** `folder` is the one that is published. */
export function dataFileFindings({ info, settings }: NodeSurvey, folder: string): Finding[] {
  const path = dataPathOf(settings, folder);
  if (!path || !existsSync(path)) return [];
  const isInside = pathWithin(realpathSync(folder), realpathSync(path)) !== undefined;
  const isMachinePath = settings.dataUrl === path || /^file:|\\/i.test(settings.dataUrl ?? '');
  if (isInside && !isMachinePath) return [];
  return [
    {
      code: 'unpublished_file',
      nodeId: info.nodeId,
      problem:
        "Its dataUrl is not an address in the portal's folder, so a browser cannot fetch it.",
      change:
        `If the file may be public, put it in the folder, and write "dataUrl": ` +
        `"data/${encodeURIComponent(basename(path))}".`,
    },
  ];
}
