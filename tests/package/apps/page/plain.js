import { createFederation } from './node_modules/crosstally/dist/index.js';
import network from './network.js';

const federation = await createFederation({ network });
const { total } = await federation.query({ aggregations: ['status'] });
document.querySelector('output').textContent = total;
