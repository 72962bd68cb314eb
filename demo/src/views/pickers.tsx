// Controls that choose fields, cohorts and one of a few options.
import type { FieldInfo } from 'crosstally';
import type { ComponentChildren } from 'preact';
import { useId, useRef } from 'preact/hooks';
import { isSameCohort, type Cohort } from '../cohorts/cohort.js';
import { byGroup } from '../state/catalogue.js';
import { usePortal } from '../state/portal.js';
import { Icon } from './parts.js';

interface SelectProps {
  label: string;
  value: string;
  onChange: (value: string) => void;
  children: ComponentChildren;
}

export function Select({ label, value, onChange, children }: SelectProps) {
  const id = useId();
  return (
    <span class="control">
      <label for={id}>{label}</label>
      <select id={id} value={value} onChange={({ currentTarget }) => onChange(currentTarget.value)}>
        {children}
      </select>
    </span>
  );
}

interface FieldOptionsProps {
  fields: FieldInfo[];
  valueFor?: (name: string) => string;
}

export function FieldOptions({ fields, valueFor = String }: FieldOptionsProps) {
  const { labelOf } = usePortal().catalogue;
  return byGroup(fields).map(([group, members]) => {
    const options = members.map(({ name }) => (
      <option key={name} value={valueFor(name)}>
        {labelOf(name)}
      </option>
    ));
    return group ? (
      <optgroup key={group} label={group}>
        {options}
      </optgroup>
    ) : (
      options
    );
  });
}

interface FieldListProps {
  label: string;
  offered: FieldInfo[];
  chosen: FieldInfo[];
  onChange: (names: string[]) => void;
}

/** Chooses one or more fields, in order. */
export function FieldList({ label, offered, chosen, onChange }: FieldListProps) {
  const { labelOf } = usePortal().catalogue;
  const list = useRef<HTMLDivElement>(null);
  const names = chosen.map(({ name }) => name);
  const remove = (name: string) => {
    list.current?.focus({ preventScroll: true });
    onChange(names.filter((other) => other !== name));
  };
  return (
    <>
      <Select label={label} value="" onChange={(name) => onChange([...names, name])}>
        <option value="">Choose…</option>
        <FieldOptions fields={offered.filter(({ name }) => !names.includes(name))} />
      </Select>
      <div class="tags" tabIndex={-1} ref={list}>
        {names.map((name) => (
          <button
            key={name}
            type="button"
            class="tag"
            disabled={names.length === 1}
            onClick={({ detail }) => detail < 2 && remove(name)}
          >
            <span class="unseen">Leave out </span>
            {labelOf(name)} <Icon name="close" />
          </button>
        ))}
      </div>
    </>
  );
}

interface SegmentsProps<Value> {
  label: string;
  value: Value;
  options: { value: Value; label: string; whyNot?: string }[];
  onChange: (value: Value) => void;
}

export function Segments<Value extends string>({
  label,
  value,
  options,
  onChange,
}: SegmentsProps<Value>) {
  const name = useId();
  return (
    <span class="choice" role="radiogroup" aria-label={label}>
      <span aria-hidden="true">{label}</span>
      {options.map((option) => (
        <label key={option.value} title={option.whyNot}>
          <input
            type="radio"
            name={name}
            checked={option.value === value}
            disabled={!!option.whyNot}
            onChange={() => onChange(option.value)}
          />
          {option.label}
        </label>
      ))}
    </span>
  );
}

/** Chooses among the saved cohorts, and those that the link brought. */
export function CohortPicker({ most }: { most: number }) {
  const { address, saved } = usePortal();
  const { cohorts } = address.choices.value;
  const isAmong = (list: Cohort[], cohort: Cohort) =>
    list.some((other) => isSameCohort(other, cohort));
  // One from the link stays on offer after it is unticked.
  const linked = useRef<Cohort[]>([]);
  linked.current.push(
    ...cohorts.filter((c) => !isAmong([...saved.list.value, ...linked.current], c)),
  );
  const offered = [
    ...saved.list.value,
    ...linked.current.filter((c) => !isAmong(saved.list.value, c)),
  ];
  if (offered.length === 0)
    return <p class="empty">Save cohorts under “Cohort” to compare them here.</p>;
  return (
    <div class="cohort-picker" role="group" aria-label="Cohorts to compare">
      {offered.map((cohort, i) => {
        const isChosen = isAmong(cohorts, cohort);
        const others = cohorts.filter((other) => !isSameCohort(other, cohort));
        return (
          <label key={i} class="option">
            <input
              type="checkbox"
              checked={isChosen}
              disabled={!isChosen && cohorts.length >= most}
              onChange={() => address.go({ cohorts: isChosen ? others : [...others, cohort] })}
            />
            {cohort.name}
            {i >= saved.list.value.length && <span class="muted">(from the link)</span>}
          </label>
        );
      })}
    </div>
  );
}
