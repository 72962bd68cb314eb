import { useState } from 'preact/hooks';
import { cohortsFromText, cohortsToText, longestName, type Cohort } from '../cohorts/cohort.js';
import { saveFile } from '../export/files.js';
import { cohortLink } from '../state/address.js';
import { usePortal } from '../state/portal.js';
import { filterWords } from '../words/clauses.js';
import { countOf, messageOf } from '../words/text.js';
import { FilterEditor } from './filter-editor.js';
import { Notice } from './parts.js';

const mostFileBytes = 5 << 20;

const download = (cohorts: Cohort[]) => saveFile('cohorts', 'json', [cohortsToText(cohorts)]);

async function textOf(file: File): Promise<string> {
  const bytes = await file.arrayBuffer();
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch (cause) {
    throw new Error(`${file.name} is not UTF-8 text. Save it again with that encoding.`, { cause });
  }
}

interface Outcome {
  text: string;
  isBad?: boolean;
  /** What Undo brings back. */
  removed?: Cohort;
}

/** Does something with the saved cohorts, and reports how it went. */
type Act = (action: () => Outcome | Promise<Outcome>) => void;

function SaveForm({ act }: { act: Act }) {
  const { saved, address } = usePortal();
  const [typed, setTyped] = useState('');
  const name = typed.trim();
  const namesake = saved.list.value.find((cohort) => cohort.name === name);
  const save = () => {
    const { filters, count, problem } = address.choices.value;
    if (problem) throw new Error(problem);
    saved.save({ name, filters, ...(count && { count }) });
    setTyped('');
    return { text: `Saved “${name}”.`, removed: namesake };
  };
  return (
    <form
      class="controls"
      onSubmit={(event) => {
        event.preventDefault();
        act(save);
      }}
    >
      <label class="control">
        Name for this cohort
        <input
          type="text"
          required
          pattern=".*\S.*"
          maxLength={longestName}
          value={typed}
          onInput={({ currentTarget }) => setTyped(currentTarget.value)}
        />
      </label>
      <button class="primary">{namesake ? 'Replace' : 'Save'}</button>
    </form>
  );
}

function SavedCohort({ cohort, act }: { cohort: Cohort; act: Act }) {
  const { saved, address, catalogue, wordsFor } = usePortal();
  const { name, filters, count = '' } = cohort;
  const copy = async () => {
    const link = cohortLink(cohort);
    try {
      await navigator.clipboard.writeText(link);
      return { text: `Copied the link to “${name}”.` };
    } catch {
      // A browser may refuse, and over plain HTTP it has no clipboard.
      return { text: `The browser would not copy it. The link to “${name}” is ${link}` };
    }
  };
  const remove = () => {
    saved.remove(name);
    return { text: `Deleted “${name}”.`, removed: cohort };
  };
  const actions = {
    Open: () => address.go({ filters, count }),
    'Copy link': () => act(copy),
    Download: () => download([cohort]),
    Delete: () => act(remove),
  };
  return (
    <li>
      <div>
        <strong>{name}</strong>
        <p class="muted">
          Of {wordsFor(count).many}. Filter: {filterWords(filters, catalogue)}.
        </p>
      </div>
      {Object.entries(actions).map(([label, action]) => (
        <button
          key={label}
          type="button"
          class="quiet"
          onClick={({ detail }) => detail < 2 && action()}
        >
          {label}
          <span class="unseen"> {name}</span>
        </button>
      ))}
    </li>
  );
}

function SavedCohorts() {
  const { saved, account } = usePortal();
  const [outcome, setOutcome] = useState<Outcome>();
  const act: Act = (action) => {
    Promise.resolve()
      .then(action)
      .then(setOutcome, (cause: unknown) => setOutcome({ text: messageOf(cause), isBad: true }));
  };
  const load = async (input: HTMLInputElement) => {
    const [file] = input.files ?? [];
    // Otherwise the same file could not be chosen again.
    input.value = '';
    if (!file) return { text: '' };
    if (file.size > mostFileBytes)
      throw new Error(`${file.name} is too large for a list of cohorts.`);
    const cohorts = cohortsFromText(await textOf(file), file.name);
    saved.add(cohorts);
    return { text: `Loaded ${countOf(cohorts.length, 'cohort')}.` };
  };
  const undo = (cohort: Cohort) => {
    saved.add([cohort]);
    return { text: `Restored “${cohort.name}”.` };
  };
  const cohorts = saved.list.value;
  const { removed } = outcome ?? {};
  const problem = saved.problem.value ?? (outcome?.isBad && outcome.text);
  return (
    <section class="card saved" aria-label="Saved cohorts">
      <div class="card-head">
        <h2>Saved cohorts</h2>
        {cohorts.length > 1 && (
          <button type="button" onClick={() => download(cohorts)}>
            Download all
          </button>
        )}
        <label class="file-button">
          Load a file
          <input
            type="file"
            class="unseen"
            accept=".json,application/json"
            onChange={({ currentTarget }) => act(() => load(currentTarget))}
          />
        </label>
        <p class="muted">
          They stay in this browser{account && ', apart for each user'}. A cohort holds the filter
          and what is counted, not the choice of nodes.
        </p>
      </div>
      <SaveForm act={act} />
      <p class="outcome">
        <span role="status">{!outcome?.isBad && outcome?.text}</span>{' '}
        {removed && (
          <button type="button" class="quiet" onClick={() => act(() => undo(removed))}>
            Restore the old one
          </button>
        )}
      </p>
      {problem && <Notice bad>{problem}</Notice>}
      <ul>
        {cohorts.map((cohort) => (
          <SavedCohort key={cohort.name} cohort={cohort} act={act} />
        ))}
      </ul>
    </section>
  );
}

export function CohortView() {
  const { address, federation, recordsWord, wordsFor } = usePortal();
  const [entity] = federation.entities;
  const hint = address.choices.value.count
    ? `Each ${recordsWord(1)} counts if one of its records meets all this. Use “has a record where” to ask about different records.`
    : entity && `Count ${wordsFor(entity.name).many} to ask about several records of each.`;
  return (
    <>
      <section class="card" aria-label="Filter editor">
        <div class="card-head">
          <h2>Who is in the cohort</h2>
          {hint && <p class="muted">{hint}</p>}
        </div>
        <FilterEditor />
      </section>
      <SavedCohorts />
    </>
  );
}
