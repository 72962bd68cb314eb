import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { App } from './app.jsx';

const network = await (await fetch('../network.json')).json();

createRoot(document.getElementById('app')).render(
  <StrictMode>
    <App network={network} />
  </StrictMode>,
);
