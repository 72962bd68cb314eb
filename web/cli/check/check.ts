// `crosstally check`: reports what would make a count wrong, or keep a browser out.
import { tokenRemarks } from '../credentials.js';
import { Status } from '../failure.js';
import { listedHeaders, readNetworkFile, type ConnectionOptions } from '../network-file.js';
import { withProgress } from '../output/progress.js';
import { joinSections, tableLines } from '../output/table.js';
import { inertJson, paragraph, print, tell, write } from '../output/terminal.js';
import { countText, forReading, hitsOf } from '../query/figures.js';
import { findingLines, spanLines, tally } from './findings.js';
import { inspect, type Inspection } from './inspect.js';

const keepsBrowserOut = ['cors', 'mixed_content', 'unpublished_file'];

function nodeRows({ nodes, findings }: Inspection) {
  return nodes.map(({ info: { nodeId, kind }, status }) => {
    const isKeptOut = findings.some(
      (finding) => finding.nodeId === nodeId && keepsBrowserOut.includes(finding.code),
    );
    const reachable = status.status === 'OK' ? 'reachable' : 'no answer';
    return {
      nodeId,
      kind,
      records: countText(hitsOf(status), forReading),
      browser: isKeptOut ? 'kept out' : reachable,
    };
  });
}

export const nodeLines = (inspection: Inspection): string[] =>
  tableLines({
    head: [['node', 'kind', 'records', `from ${inspection.origin}`]],
    rows: nodeRows(inspection).map((row) => [row.nodeId, row.kind, row.records, row.browser]),
    textColumns: [0, 1, 3],
  });

interface CheckOptions extends ConnectionOptions {
  format?: 'text' | 'json';
}

export async function check(path: string, options: CheckOptions): Promise<Status> {
  const source = await readNetworkFile(path);
  const inspection = await withProgress((report) => inspect(source, options, report));
  const { origin, spans } = inspection;
  const findings = inspection.findings.filter(({ isNote }) => !isNote);
  const notes = inspection.findings.filter(({ isNote }) => isNote);

  if (options.format === 'json') {
    const plain = (list: typeof notes) => list.map((each) => ({ ...each, isNote: undefined }));
    const report = { origin, nodes: nodeRows(inspection), ranges: spans };
    await write(`${inertJson({ ...report, findings: plain(findings), notes: plain(notes) }, 2)}\n`);
  } else {
    const hint = "That is the preview's origin. Name the published portal's with --origin.";
    await print(
      joinSections([
        [...nodeLines(inspection), ...(options.origin ? [] : paragraph(hint))],
        spanLines(spans),
        findingLines('Findings', findings),
        findingLines('Notes', notes),
        [tally(findings.length, notes.length)],
      ]),
    );
  }
  tell(...tokenRemarks(listedHeaders(source)));
  return findings.length > 0 ? Status.error : Status.ok;
}
