import { createFederation } from 'crosstally';
import { render } from 'preact';
import { loadConfiguration } from './configuration.js';
import { createPortal, PortalContext, type Additions } from './state/portal.js';
import { App } from './views/app.js';
import { messageOf } from './words/text.js';

async function open(additions: Additions) {
  const { network, ...configuration } = await loadConfiguration();
  const { settings } = configuration;
  document.title = settings.title;
  const account =
    settings.signIn && (await (await import('./account.js')).openAccount(settings.signIn));
  const { headers, permissions } = account ?? {};
  const federation = await createFederation({ network, headers, permissions });
  return createPortal({ federation, account, ...configuration, ...additions });
}

function Halt({ cause }: { cause: unknown }) {
  return (
    <main class="halt">
      <h1>This portal cannot start</h1>
      <p role="alert" class="notice bad">
        {messageOf(cause)}
      </p>
      <p>
        Its nodes and settings are in <code>network.json</code>, beside <code>index.html</code>. If
        you do not run this portal, pass the message on to those who do.
      </p>
    </main>
  );
}

export async function startPortal(additions: Additions = {}): Promise<void> {
  const page = await open(additions).then(
    (portal) => (
      <PortalContext.Provider value={portal}>
        <App />
      </PortalContext.Provider>
    ),
    (cause: unknown) => <Halt cause={cause} />,
  );
  const root = document.getElementById('portal') ?? document.body;
  root.replaceChildren();
  render(page, root);
}
