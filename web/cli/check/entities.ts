// Nodes that cannot count an entity, and records that belong to none.
import { MISSING, type Federation } from 'crosstally';
import { counted, quoted } from '../output/words.js';
import type { Finding } from './findings.js';
import type { Survey } from './survey.js';

async function findingsOf(federation: Federation, survey: Survey, name: string, id?: string) {
  const nodesFilter = survey.answering.map(({ info }) => info.nodeId);
  const { nodes } = await federation.query({ count: name, nodesFilter });
  const failed = nodes.filter(({ status }) => status === 'ERROR');
  const findings = failed.map(({ nodeId, errors }): Finding => {
    return {
      code: 'uncounted_entity',
      nodeId,
      problem: `It cannot count each ${name}.`,
      change: errors,
    };
  });

  const withIds = survey.answering
    .filter(({ settings }) => settings.documents !== name)
    .map(({ info }) => info.nodeId)
    .filter((nodeId) => !failed.some((node) => node.nodeId === nodeId));
  if (id === undefined || withIds.length === 0) return findings;
  const filters = { op: 'in', content: { fieldName: id, value: MISSING } } as const;
  const nameless = (await federation.query({ filters, nodesFilter: withIds })).nodes;
  return findings.concat(
    nameless
      .filter(({ hits }) => hits > 0)
      .map(({ nodeId, hits }) => ({
        code: 'missing_ids',
        isNote: true,
        nodeId,
        field: id,
        problem: `It is missing in ${counted(hits, 'record')}, which a count of each ${name} leaves out.`,
        change: `Fill the ids in. If each record is one ${name}, write "documents": ${quoted(name)} on the node.`,
      })),
  );
}

export async function entityFindings(federation: Federation, survey: Survey): Promise<Finding[]> {
  const findings: Finding[] = [];
  if (survey.answering.length === 0) return findings;
  for (const [name, { id }] of Object.entries(survey.entities)) {
    findings.push(...(await findingsOf(federation, survey, name, id)));
  }
  return findings;
}
