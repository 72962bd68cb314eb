import { useErrorBoundary } from 'preact/hooks';
import type { Account } from '../account.js';
import { isNarrow } from '../state/media.js';
import { usePortal } from '../state/portal.js';
import { messageOf, nameSome } from '../words/text.js';
import { Chips } from './chips.js';
import { CohortView } from './cohort.js';
import { Coverage } from './coverage.js';
import { CrossTable } from './cross-table.js';
import { FacetDrawer, FacetPanel } from './facet-panel.js';
import { NodePanel } from './node-panel.js';
import { Overlap } from './overlap.js';
import { Overview } from './overview.js';
import { Details, Notice } from './parts.js';
import { Records } from './records.js';
import { useSteady } from './steady.js';
import { SummaryTable } from './summary-table.js';
import { TotalPanel } from './total.js';

const pages = {
  overview: { title: 'Overview', Page: Overview },
  cohort: { title: 'Cohort', Page: CohortView },
  table: { title: 'Cross-table', Page: CrossTable },
  summary: { title: 'Summary', Page: SummaryTable },
  overlap: { title: 'Overlap', Page: Overlap },
  records: { title: 'Records', Page: Records },
  coverage: { title: 'Field coverage', Page: Coverage },
};

function AccountControls({ account }: { account: Account }) {
  const user = account.user.value;
  return (
    <div class="account">
      <span role="status">{account.isBusy.value ? 'Contacting the provider…' : user?.name}</span>
      <button type="button" onClick={user ? account.signOut : account.signIn}>
        {user ? 'Sign out' : 'Sign in'}
      </button>
    </div>
  );
}

function Views() {
  const { account, address } = usePortal();
  const current = address.choices.value.view;
  const { Page } = pages[current];
  return (
    <div class="views">
      <nav class="tabs" aria-label="Views">
        {address.offered.map((view) => (
          <a
            key={view}
            href={address.linkTo({ view })}
            aria-current={view === current ? 'page' : undefined}
            onClick={(event) => {
              if (event.ctrlKey || event.metaKey || event.shiftKey) return;
              event.preventDefault();
              address.go({ view });
            }}
          >
            {pages[view].title}
          </a>
        ))}
      </nav>
      {/* Nothing that a view holds may outlast its user. */}
      <Page key={account?.user.value?.id} />
    </div>
  );
}

function Footer() {
  const { settings, catalogue } = usePortal();
  const { credit } = settings;
  const unknown = catalogue.unknownNames.value;
  return (
    <footer>
      {credit && <p>{credit.url ? <a href={credit.url}>{credit.text}</a> : credit.text}</p>}
      <p>Your browser asks each node directly and adds up the answers, with Crosstally.</p>
      {unknown.length > 0 && (
        <Details
          words="This portal’s settings have a mistake."
          message={`They name fields that no node has: ${nameSome(unknown)}.`}
        />
      )}
    </footer>
  );
}

export function App() {
  const { settings, account } = usePortal();
  const [failure] = useErrorBoundary() as [unknown, unknown];
  const steady = useSteady('.summary, .chips, .nodes, .views');
  if (failure) {
    return (
      <main class="halt">
        <h1>This search cannot be shown</h1>
        <Notice bad>{messageOf(failure)}</Notice>
        <a href="./">Start again</a>
      </main>
    );
  }
  return (
    <>
      <header class="masthead">
        <button type="button" class="skip" onClick={() => document.querySelector('main')?.focus()}>
          Skip to the results
        </button>
        <img src="icon.svg" alt="" width={40} height={40} />
        <h1>{settings.title}</h1>
        {settings.description && <p>{settings.description}</p>}
        {account && <AccountControls account={account} />}
      </header>
      <div class="columns">
        {!isNarrow.value && (
          <aside aria-label="Filters">
            <FacetPanel />
          </aside>
        )}
        <main tabIndex={-1} {...steady}>
          {account?.problem.value && <Notice bad>{account.problem.value}</Notice>}
          <div class="card headline">
            <TotalPanel />
            <Chips />
            <NodePanel />
          </div>
          <Views />
          {isNarrow.value && <FacetDrawer />}
        </main>
      </div>
      <Footer />
    </>
  );
}
