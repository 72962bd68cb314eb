// Runs every check of a network.
import type { NodeSettings } from 'crosstally';
import { listedHeaders, nodesOf, withNetwork } from '../network-file.js';
import type { ConnectionOptions, NetworkSource } from '../network-file.js';
import type { Report } from '../output/progress.js';
import { previewOrigin } from '../preview.js';
import { accessFindings, recordRequests } from './browser-access.js';
import { ownNamesOf, withoutDeadFields } from './dead-fields.js';
import { deadValueFindings } from './dead-values.js';
import { entityFindings } from './entities.js';
import { absenceFindings, absentNames, fieldFindings } from './fields.js';
import type { Finding, Span } from './findings.js';
import { dataFileFindings, statusFindings } from './nodes.js';
import { numberFindings, spansOf } from './numbers.js';
import { surveyNetwork, type NodeSurvey, type Survey } from './survey.js';
import { valueFindings } from './values.js';

export interface Inspection {
  origin: string;
  nodes: NodeSurvey[];
  spans: Span[];
  findings: Finding[];
}

async function lackFindings(source: NetworkSource, options: ConnectionOptions, survey: Survey) {
  const findings: Finding[] = [];
  for (const node of survey.answering) {
    const absent = absentNames(node, survey);
    if (absent.length === 0) continue;
    const ownNames = await ownNamesOf(node.settings, source, options);
    findings.push(...absenceFindings(node, absent, ownNames, survey));
  }
  return findings;
}

export async function inspect(
  source: NetworkSource,
  given: ConnectionOptions,
  report: Report,
): Promise<Inspection> {
  // Every node is to be checked, and each enforces its permissions itself.
  const permissions = nodesOf(source.content).flatMap((node) => [
    ...[node.permissions ?? []].flat(),
    ...[(node.domain as Pick<NodeSettings, 'permissions'> | undefined)?.permissions ?? []].flat(),
  ]);
  const options = { ...given, permissions };
  const origin = given.origin?.origin ?? previewOrigin;
  const requests = recordRequests();
  const recording = { ...options, fetch: requests.fetch };
  const { survey, ofEntities } = await withNetwork(source, recording, async (federation) => {
    const found = await surveyNetwork(federation, source, report);
    return { survey: found, ofEntities: await entityFindings(federation, found) };
  });

  const { mended, findings: dead } = await withoutDeadFields(source, options, survey);
  if (dead.length > 0) {
    const rest = await inspect(mended, given, report);
    return { ...rest, findings: [...dead, ...rest.findings] };
  }

  report('Asking the nodes as a browser would');
  const headers = listedHeaders(source);
  const access = survey.nodes
    .filter(({ status }) => status.reason !== 'unreachable' && status.reason !== 'timeout')
    .map(({ info, settings }) =>
      accessFindings(info, requests.to(info, settings), {
        origin,
        headerNames: headers.get(info.nodeId) ?? [],
        sendsCookies: settings.credentials === 'include',
        timeoutMs: (given.timeout ?? 30) * 1000,
      }),
    );
  const keptOut = (await Promise.all(access)).flat();

  report('Checking the maps');
  const findings = [
    ...survey.nodes.flatMap(statusFindings),
    ...keptOut,
    ...survey.nodes.flatMap((node) => dataFileFindings(node, source.folder)),
    ...(await lackFindings(source, options, survey)),
    ...ofEntities,
    ...fieldFindings(survey),
    ...valueFindings(survey),
    ...(await deadValueFindings(source, options, survey)),
    ...numberFindings(survey),
  ];
  const order = survey.nodes.map(({ info }) => info.nodeId);
  const placeOf = ({ nodeId = '' }: Finding) => order.indexOf(nodeId);
  findings.sort((a, b) => placeOf(a) - placeOf(b));
  return { origin, nodes: survey.nodes, spans: spansOf(survey), findings };
}
