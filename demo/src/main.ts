import { startPortal } from './start.js';

void startPortal();
