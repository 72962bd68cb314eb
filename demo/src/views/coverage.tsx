import type { FieldInfo } from 'crosstally';
import { useState } from 'preact/hooks';
import { usePortal } from '../state/portal.js';
import { holds, namesOf } from '../words/text.js';
import { Notice, Scroller, SearchBox, Turn } from './parts.js';

// Laying out more at once holds the page up.
const mostCells = 750;
const mostRows = 40;

function Cell({ field, nodeId, isKnown }: { field: FieldInfo; nodeId: string; isKnown: boolean }) {
  if (!isKnown) return <td class="muted">Unknown</td>;
  const conflict = field.conflicts?.find((other) => other.nodeId === nodeId);
  if (conflict)
    return (
      <td class="caution">
        As {conflict.type}
        {conflict.cause && `. ${conflict.cause}`}
      </td>
    );
  return field.nodes.includes(nodeId) ? <td class="has">Yes</td> : <td class="lacks">No</td>;
}

export function Coverage() {
  const { catalogue, federation } = usePortal();
  const [text, setText] = useState('');
  const [onlyGaps, setOnlyGaps] = useState(false);
  const [turnedTo, setPage] = useState(0);
  const { nodes } = federation;
  const discovered = catalogue.discovered.value;
  const fields = catalogue.listed.value
    .filter(({ name }) => holds(catalogue.labelOf(name), text) || holds(name, text))
    .filter((field) => !onlyGaps || field.nodes.length < discovered.size || field.conflicts);
  const unheard = nodes.filter(({ nodeId }) => !discovered.has(nodeId));
  const pageSize = Math.min(mostRows, Math.ceil(mostCells / nodes.length));
  const lastPage = Math.max(0, Math.ceil(fields.length / pageSize) - 1);
  const page = Math.min(turnedTo, lastPage);
  const before = page * pageSize;
  const shown = fields.slice(before, before + pageSize);

  return (
    <section class="card" aria-label="Field coverage">
      <div class="card-head" onInput={() => setPage(0)}>
        <h2>Which node records what</h2>
        <label class="option">
          <input type="checkbox" checked={onlyGaps} onChange={() => setOnlyGaps(!onlyGaps)} />
          Only differences
        </label>
        <SearchBox label="Find in the table" value={text} onInput={setText} />
      </div>
      {unheard.length > 0 && (
        <Notice>The fields of {namesOf(unheard)} are not known, so this list may be short.</Notice>
      )}
      <Scroller label="Fields by node">
        <table class="coverage">
          <thead>
            <tr>
              <th scope="col">Field</th>
              <th scope="col">Type</th>
              {nodes.map(({ nodeId, name }) => (
                <th key={nodeId} scope="col">
                  {name}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {shown.map((field) => (
              <tr key={field.name}>
                <th scope="row">
                  {catalogue.labelOf(field.name)} <code>{field.name}</code>
                  {field.description && <small>{field.description}</small>}
                </th>
                <td class="muted">{field.type}</td>
                {nodes.map(({ nodeId }) => (
                  <Cell
                    key={nodeId}
                    field={field}
                    nodeId={nodeId}
                    isKnown={discovered.has(nodeId)}
                  />
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </Scroller>
      {fields.length === 0 && <p class="empty">No such fields.</p>}
      {lastPage > 0 && (
        <div class="pager">
          <span class="muted" role="status">
            {before + 1} to {before + shown.length} of {fields.length} fields
          </span>
          <Turn label="Previous" isPossible={page > 0} onTurn={() => setPage(page - 1)} />
          <Turn label="Next" isPossible={page < lastPage} onTurn={() => setPage(page + 1)} />
        </div>
      )}
    </section>
  );
}
