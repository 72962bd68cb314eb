// The portal of `npm start`, with switches to slow or fail a node. No published build holds this.
import { signal } from '@preact/signals';
import type { NodeInfo } from 'crosstally';
import { startPortal } from '../start.js';
import { usePortal } from '../state/portal.js';

const modes = { normal: 'Normal', slow: 'Slow', fail: 'Fail' };

const current = signal<Record<string, string>>({});

async function call(path: string, method: string) {
  const response = await fetch(`switches${path}`, { method });
  current.value = (await response.json()) as Record<string, string>;
}

function Switches({ node: { nodeId, name } }: { node: NodeInfo }) {
  const { federation } = usePortal();
  const choose = async (mode: string) => {
    current.value = { ...current.value, [nodeId]: mode };
    await call(`/${nodeId}/${mode}`, 'PUT');
    // Cached counts would hide the change.
    federation.clearCache();
    federation.retry(nodeId);
  };
  return (
    <span class="segments" role="radiogroup" aria-label={`Simulate ${name}`}>
      {Object.entries(modes).map(([mode, label]) => (
        <label key={mode}>
          <input
            type="radio"
            name={nodeId}
            checked={current.value[nodeId] === mode}
            onChange={() => void choose(mode)}
          />
          {label}
        </label>
      ))}
    </span>
  );
}

void call('', 'GET');
void startPortal({ NodeControls: Switches });
