import type { FieldInfo } from 'crosstally';
import { useState } from 'preact/hooks';
import { usePortal } from '../state/portal.js';
import { holds } from '../words/text.js';
import { Scroller, SearchBox } from './parts.js';

const rowsAtATime = 40;

function Cell({ field, nodeId, isKnown }: { field: FieldInfo; nodeId: string; isKnown: boolean }) {
  if (!isKnown) return <td class="muted">Unknown</td>;
  const conflict = field.conflicts?.find((other) => other.nodeId === nodeId);
  if (conflict) return <td class="caution">As {conflict.type}</td>;
  return field.nodes.includes(nodeId) ? <td class="has">Yes</td> : <td class="lacks">No</td>;
}

export function Coverage() {
  const { catalogue, federation } = usePortal();
  const [text, setText] = useState('');
  const [onlyGaps, setOnlyGaps] = useState(false);
  const [limit, setLimit] = useState(rowsAtATime);
  const { nodes } = federation;
  const discovered = catalogue.discovered.value;
  const fields = catalogue.listed.value
    .filter(({ name }) => holds(catalogue.labelOf(name), text) || holds(name, text))
    .filter((field) => !onlyGaps || field.nodes.length < discovered.size || field.conflicts);

  return (
    <section class="card" aria-label="Field coverage">
      <div class="card-head">
        <h2>Which node records what</h2>
        <label class="option">
          <input type="checkbox" checked={onlyGaps} onChange={() => setOnlyGaps(!onlyGaps)} />
          Only differences
        </label>
        <SearchBox label="Find in the table" value={text} onInput={setText} />
      </div>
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
            {fields.slice(0, limit).map((field) => (
              <tr key={field.name}>
                <th scope="row">
                  {catalogue.labelOf(field.name)} <code>{field.name}</code>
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
      {fields.length > limit && (
        <div class="pager">
          <span class="muted">
            {limit} of {fields.length} fields
          </span>
          <button type="button" onClick={() => setLimit(limit + rowsAtATime)}>
            Show more
          </button>
        </div>
      )}
    </section>
  );
}
