// The filter as a tree of groups, in which every part can be removed.
import type { NormalSqon } from 'crosstally';
import { useRef, useState } from 'preact/hooks';
import { clausesOf } from '../filters/selection.js';
import { usePortal } from '../state/portal.js';
import { clauseWords, isGroup, pivotOf, type Group } from '../words/clauses.js';
import { ConditionForm } from './condition-form.js';
import { Icon } from './parts.js';

const joins = { and: 'All of (AND)', or: 'Any of (OR)', not: 'None of (NOT)' };

interface PartProps<Part> {
  part: Part;
  mayHoldHas: boolean;
  /** Without a part, it is removed. */
  onChange: (part?: NormalSqon) => void;
}

function Remove({ what, onRemove }: { what: string; onRemove: () => void }) {
  return (
    <button
      type="button"
      class="remove"
      aria-label={`Delete ${what}`}
      onClick={({ detail }) => detail < 2 && onRemove()}
    >
      <Icon name="close" />
    </button>
  );
}

function Join({ part, onChange }: Omit<PartProps<Group>, 'mayHoldHas'>) {
  const pivot = pivotOf(part);
  if (pivot) {
    return (
      <strong>
        {part.op === 'not' ? 'No' : 'One'} entry of {pivot} meets {part.op === 'or' ? 'any' : 'all'}{' '}
        of
      </strong>
    );
  }
  return (
    <select
      aria-label="How the conditions join"
      value={part.op}
      onChange={({ currentTarget }) =>
        onChange({ ...part, op: currentTarget.value as Group['op'] })
      }
    >
      {Object.entries(joins).map(([op, label]) => (
        <option key={op} value={op}>
          {label}
        </option>
      ))}
    </select>
  );
}

function GroupEditor({ part, mayHoldHas, onChange, lead }: PartProps<Group> & { lead?: string }) {
  const { catalogue } = usePortal();
  const [isAdding, setAdding] = useState(false);
  const addButton = useRef<HTMLButtonElement>(null);
  const { content } = part;
  // An empty group matches everything, so a group goes with its last part.
  const setContent = (next: NormalSqon[]) =>
    onChange(next.length > 0 ? { ...part, content: next } : undefined);
  const canNestHas = mayHoldHas && !pivotOf(part);
  const finishAdding = (added?: NormalSqon) => {
    setAdding(false);
    addButton.current?.focus();
    if (added) setContent([...content, added]);
  };
  return (
    <div class="group" data-op={part.op}>
      <div class="part">
        {lead && <strong>{lead}</strong>}
        {content.length > 0 ? <Join part={part} onChange={onChange} /> : <span>Everything</span>}
        <Remove what={`the group ${clauseWords(part, catalogue)}`} onRemove={() => onChange()} />
      </div>
      <ul>
        {content.map((child, i) => (
          <li key={i}>
            <PartEditor
              part={child}
              mayHoldHas={canNestHas}
              onChange={(next) => setContent(content.toSpliced(i, 1, ...(next ? [next] : [])))}
            />
          </li>
        ))}
      </ul>
      <button
        type="button"
        class="quiet"
        aria-expanded={isAdding}
        ref={addButton}
        onClick={() => setAdding(!isAdding)}
      >
        Add a condition
      </button>
      {isAdding && <ConditionForm mayHoldHas={canNestHas} onDone={finishAdding} />}
    </div>
  );
}

function PartEditor({ part, mayHoldHas, onChange }: PartProps<NormalSqon>) {
  const { catalogue } = usePortal();
  if (isGroup(part)) return <GroupEditor part={part} mayHoldHas={mayHoldHas} onChange={onChange} />;
  if (part.op === 'has') {
    const inner: Group = isGroup(part.content)
      ? part.content
      : { op: 'and', content: [part.content] };
    return (
      <GroupEditor
        lead="Has a record where"
        part={inner}
        mayHoldHas={false}
        onChange={(content) => onChange(content && { op: 'has', content })}
      />
    );
  }
  const words = clauseWords(part, catalogue);
  return (
    <div class="part">
      <span class="words">{words}</span>
      <Remove what={words} onRemove={() => onChange()} />
    </div>
  );
}

export function FilterEditor() {
  const { filters, address } = usePortal();
  const editor = useRef<HTMLDivElement>(null);
  const clauses = clausesOf(filters.value);
  const [first] = clauses;
  // A filter that is one `or` or `not` needs no `and` around it.
  const isBare = first && clauses.length === 1 && isGroup(first) && first.op === filters.value?.op;
  const change = (next?: NormalSqon) => {
    // A delete button is about to go, and would take the keyboard's place with it.
    if (document.activeElement?.matches('.remove')) editor.current?.focus({ preventScroll: true });
    address.go({ filters: next ?? null });
  };
  return (
    <div class="editor" tabIndex={-1} ref={editor}>
      <GroupEditor
        part={isBare && first.op !== 'and' ? first : { op: 'and', content: clauses }}
        mayHoldHas={address.choices.value.count !== ''}
        onChange={change}
      />
    </div>
  );
}
