import { useErrorBoundary } from 'preact/hooks';
import type { Account } from '../account.js';
import { views } from '../state/address.js';
import { isNarrow } from '../state/media.js';
import { usePortal } from '../state/portal.js';
import { messageOf, nameSome } from '../words/text.js';
import { Chips } from './chips.js';
import { Coverage } from './coverage.js';
import { FacetDrawer, FacetPanel } from './facet-panel.js';
import { NodePanel } from './node-panel.js';
import { Overview } from './overview.js';
import { Notice } from './parts.js';
import { Records } from './records.js';
import { Summary } from './summary.js';

const pages = {
  overview: { title: 'Overview', Page: Overview },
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
  const { address, federation } = usePortal();
  const hasRecords = federation.nodes.some((node) => node.records);
  const offered = views.filter((view) => view !== 'records' || hasRecords);
  const current = offered.find((view) => view === address.choices.value.view) ?? 'overview';
  const { Page } = pages[current];
  return (
    <>
      <nav class="tabs" aria-label="Views">
        {offered.map((view) => (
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
      <Page />
    </>
  );
}

function Problems() {
  const { account, catalogue } = usePortal();
  const unknown = catalogue.unknownNames.value;
  return (
    <>
      {account?.problem.value && <Notice bad>{account.problem.value}</Notice>}
      {unknown.length > 0 && (
        <Notice>The portal’s settings name fields that no node has: {nameSome(unknown)}.</Notice>
      )}
    </>
  );
}

function Footer() {
  const { credit } = usePortal().settings;
  return (
    <footer>
      {credit && <p>{credit.url ? <a href={credit.url}>{credit.text}</a> : credit.text}</p>}
      <p>Your browser asks each node directly and adds up the answers, with Crosstally.</p>
    </footer>
  );
}

export function App() {
  const { settings, account } = usePortal();
  const [failure] = useErrorBoundary() as [unknown, unknown];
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
        <main tabIndex={-1}>
          <Problems />
          <div class="card headline">
            <Summary />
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
