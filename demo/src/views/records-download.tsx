import type { SearchRequest } from 'crosstally';
import { useEffect, useState } from 'preact/hooks';
import { downloadRecords } from '../export/records.js';
import { usePortal } from '../state/portal.js';
import { formatNumber } from '../words/figures.js';
import { visitorMessageOf } from '../words/text.js';
import { Icon, Notice } from './parts.js';

export function RecordsDownload({ request }: { request: SearchRequest }) {
  const portal = usePortal();
  const [running, setRunning] = useState<AbortController>();
  const [progress, setProgress] = useState({ given: 0, expected: 0 });
  const [outcome, setOutcome] = useState<{ text: string; isBad?: boolean }>();
  useEffect(() => () => running?.abort(), [running]);

  async function download() {
    const controller = new AbortController();
    const { signal } = controller;
    setRunning(controller);
    setOutcome(undefined);
    setProgress({ given: 0, expected: 0 });
    try {
      const onProgress = (given: number, expected: number) => setProgress({ given, expected });
      const saved = await downloadRecords(portal, request, { signal, onProgress });
      setOutcome({
        text: `Saved ${formatNumber(saved)} ${portal.wordsFor('')[saved === 1 ? 'one' : 'many']}.`,
      });
    } catch (cause) {
      const why = signal.aborted ? 'Cancelled.' : visitorMessageOf(cause);
      setOutcome({ text: `${why} No file was saved.`, isBad: !signal.aborted });
    }
    setRunning(undefined);
  }

  const { given, expected } = progress;
  const fetched =
    expected > 0 ? `${formatNumber(given)} of ${formatNumber(expected)}` : 'Starting…';
  return (
    <>
      <div class="fetching">
        <button
          type="button"
          onClick={({ detail }) => detail < 2 && void (running ? running.abort() : download())}
        >
          <Icon name={running ? 'close' : 'download'} />{' '}
          {running ? 'Cancel download' : 'Download all'}
        </button>
        {running && <progress aria-label="Records fetched" max={expected || 1} value={given} />}
        <span class="muted" role="status">
          {running ? fetched : !outcome?.isBad && outcome?.text}
        </span>
      </div>
      {outcome?.isBad && <Notice bad>{outcome.text}</Notice>}
    </>
  );
}

/** The nodes that share only counts, with a way to their own portals. */
export function CountOnlyNodes() {
  const { federation, address, linkToNode } = usePortal();
  const nodes = federation.nodes.filter((node) => !node.records && address.includes(node.nodeId));
  if (nodes.length === 0) return null;
  return (
    <p class="muted">
      Not listed, as they share only counts: {nodes.map(({ name }) => name).join(', ')}.
      {nodes.map((node) => {
        const link = linkToNode(node);
        return (
          link && (
            <a
              key={node.nodeId}
              class="node-link"
              href={link.href}
              target="_blank"
              rel="noreferrer"
            >
              {link.hasFilter
                ? `Open this search at ${node.name}`
                : `Open ${node.name}, without this filter`}
            </a>
          )
        );
      })}
    </p>
  );
}
