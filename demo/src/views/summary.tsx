import type { NodeStatus } from 'crosstally';
import { useState } from 'preact/hooks';
import { exportCounts } from '../export.js';
import { usePortal } from '../state/portal.js';
import { hasAnswered, hasFailed, isLeftOut } from '../words/figures.js';
import { countOf, messageOf, nameSome } from '../words/text.js';
import { Figure, Icon, Notice } from './parts.js';

const names = (nodes: NodeStatus[]) => nameSome(nodes.map((node) => node.name));

export function Total() {
  const { counts, recordsWord } = usePortal();
  const { result, certainty, loading } = counts.value;
  if (certainty === 'unknown' && !loading) return <span>No count</span>;
  return (
    <span>
      <Figure value={result?.total ?? 0} certainty={certainty} />{' '}
      <span class="unit">{recordsWord(result?.total)}</span>
    </span>
  );
}

/** Which nodes the total stands on. */
function Standing() {
  const { counts, filtered, catalogue } = usePortal();
  const { nodes = [], loading, certainty } = counts.value;
  const leftOut = nodes.filter(isLeftOut);
  const failed = nodes.filter(hasFailed);
  const waiting = nodes.filter(({ status }) => status === 'PENDING');
  const asked = nodes.length - leftOut.length;
  const lacked = filtered.value.filter((name) => nodes.some((n) => n.missingFields.includes(name)));

  if (nodes.length === 0) return <p>{loading ? 'Asking the nodes…' : 'Nothing was counted.'}</p>;
  return (
    <p>
      {certainty === 'exact' ? (
        <strong class="good">
          <Icon name="check" /> Complete: {asked} of {countOf(nodes.length, 'node')}.
        </strong>
      ) : (
        <strong class="caution">
          <Icon name="warning" /> Incomplete: {nodes.filter(hasAnswered).length} of{' '}
          {countOf(asked, 'node')} answered.
        </strong>
      )}
      {waiting.length > 0 && ` Waiting for ${names(waiting)}.`}
      {failed.length > 0 && ` No full answer from ${names(failed)}.`}
      {leftOut.length > 0 && ` You left out ${names(leftOut)}.`}
      {lacked.length > 0 &&
        ` Not every node records ${nameSome(lacked.map(catalogue.labelOf))}, which you filter on.`}
    </p>
  );
}

export function Summary() {
  const portal = usePortal();
  const { counts, address } = portal;
  const [isExporting, setExporting] = useState(false);
  const [exportError, setExportError] = useState<string>();
  const { error, loading } = counts.value;
  const problem = address.choices.value.problem ?? (error ? messageOf(error) : undefined);

  const save = () => {
    if (isExporting) return;
    setExporting(true);
    setExportError(undefined);
    exportCounts(portal)
      .catch((cause: unknown) => setExportError(messageOf(cause)))
      .finally(() => setExporting(false));
  };

  return (
    <section class="summary" aria-label="Total">
      <div role="status" aria-busy={loading}>
        <p class="total">
          <Total />
        </p>
        <Standing />
      </div>
      <button type="button" onClick={save} disabled={!!problem}>
        <Icon name="download" /> {isExporting ? 'Exporting…' : 'Export CSV'}
      </button>
      {problem && (
        <Notice bad>
          <p>This search cannot be run. {problem}</p>
          <button type="button" onClick={() => address.go({ filters: null, nodes: [] })}>
            Start again
          </button>
        </Notice>
      )}
      {exportError && <Notice bad>The export failed: {exportError}</Notice>}
    </section>
  );
}
