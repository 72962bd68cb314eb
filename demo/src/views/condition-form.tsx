// Makes a new part for the filter editor.
import { createQueryStore, type FieldInfo, type NormalSqon } from 'crosstally';
import { useId, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { keysClause, unknownKeys } from '../filters/selection.js';
import { isNumeric } from '../state/catalogue.js';
import { usePortal } from '../state/portal.js';
import { useStore } from '../state/use-store.js';
import { isSentinel } from '../words/text.js';
import { FieldOptions, Select } from './pickers.js';

const presence = { known: 'has a value', unknown: 'is unknown' };
const onValues = { in: 'is', 'not-in': 'is not', ...presence };
const onNumbers = {
  gte: 'is at least',
  gt: 'is above',
  lte: 'is at most',
  lt: 'is below',
  ...presence,
};
type Test = keyof typeof onValues | keyof typeof onNumbers;

const placings = {
  alone: 'by itself',
  or: 'in a new “any of” (OR)',
  and: 'in a new “all of” (AND)',
  not: 'in a new “none of” (NOT)',
  has: 'in a new “has a record where”',
};
type Placing = keyof typeof placings;

function clauseOf({ name, type }: FieldInfo, test: Test, text: string): NormalSqon {
  if (test === 'known') return keysClause('not-in', name, unknownKeys);
  if (test === 'unknown') return keysClause('in', name, unknownKeys);
  if (test === 'in' || test === 'not-in') return keysClause(test, name, [text]);
  return { op: test, content: { fieldName: name, value: type === 'number' ? Number(text) : text } };
}

function placed(clause: NormalSqon, placing: Placing): NormalSqon {
  if (placing === 'alone') return clause;
  return placing === 'has' ? { op: 'has', content: clause } : { op: placing, content: [clause] };
}

function Suggestions({ id, field, text }: { id: string; field: FieldInfo; text: string }) {
  const nodesFilter = usePortal().address.scope.value?.nodesFilter;
  const values = { field: field.name, top: 50, contains: text.trim() || undefined };
  const reading = useStore(
    createQueryStore,
    field.values ? undefined : { nodesFilter, aggregations: { values } },
  );
  const found = reading?.result?.aggregations.values?.buckets?.map(({ key }) => key);
  const keys = (field.values ?? found ?? []).filter((key) => !isSentinel(key));
  return (
    <datalist id={id}>
      {keys.map((key) => (
        <option key={key} value={key} />
      ))}
    </datalist>
  );
}

const optionsOf = (labels: Record<string, string>, without?: string) =>
  Object.entries(labels).map(
    ([value, label]) =>
      value !== without && (
        <option key={value} value={value}>
          {label}
        </option>
      ),
  );

interface FormProps {
  mayHoldHas: boolean;
  /** Without a part, the form was cancelled. */
  onDone: (part?: NormalSqon) => void;
}

export function ConditionForm({ mayHoldHas, onDone }: FormProps) {
  const { catalogue } = usePortal();
  const fields = catalogue.countable.value;
  const [name, setName] = useState('');
  const [chosenTest, setTest] = useState('');
  const [text, setText] = useState('');
  const [placing, setPlacing] = useState('alone');
  const listId = useId();
  const form = useRef<HTMLFormElement>(null);
  useLayoutEffect(() => form.current?.querySelector('select')?.focus(), []);

  const field = catalogue.findCountable(name) ?? catalogue.likelyGroups.value[0] ?? fields[0];
  if (!field) return <p class="muted">No node has listed a field.</p>;
  const hasRange = isNumeric(field);
  const tests = hasRange ? onNumbers : onValues;
  const test = (chosenTest in tests ? chosenTest : Object.keys(tests)[0]) as Test;
  const kind =
    field.type === 'date'
      ? ({ type: 'date' } as const)
      : ({ type: 'number', step: 'any' } as const);
  const entry = {
    required: true,
    disabled: test in presence,
    value: text,
    onInput: ({ currentTarget }: { currentTarget: HTMLInputElement }) =>
      setText(currentTarget.value),
  };
  const chooseField = (next: string) => {
    setName(next);
    setText('');
  };
  return (
    <form
      class="controls condition"
      aria-label="New condition"
      ref={form}
      onSubmit={(event) => {
        event.preventDefault();
        onDone(placed(clauseOf(field, test, text), placing as Placing));
      }}
    >
      <Select label="Field" value={field.name} onChange={chooseField}>
        <FieldOptions fields={fields} />
      </Select>
      <Select label="Test" value={test} onChange={setTest}>
        {optionsOf(tests)}
      </Select>
      <label class="control">
        Value
        {hasRange ? (
          <input {...kind} {...entry} />
        ) : (
          <input type="text" list={listId} maxLength={200} {...entry} />
        )}
      </label>
      {!hasRange && <Suggestions id={listId} field={field} text={text} />}
      <Select label="Put it" value={placing} onChange={setPlacing}>
        {optionsOf(placings, mayHoldHas ? undefined : 'has')}
      </Select>
      <button class="primary">Add</button>
      <button type="button" onClick={() => onDone()}>
        Cancel
      </button>
    </form>
  );
}
