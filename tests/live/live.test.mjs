// Faults between Chromium and two real Arranger nodes. The topics share one start of the servers.
import './topics/progress.mjs';
import './topics/store.mjs';
import './topics/diagnosis.mjs';
import './topics/tokens.mjs';
import './topics/cookies.mjs';
import './topics/cache.mjs';
import './topics/moments.mjs';
import './topics/round-trips.mjs';
import './topics/limits.mjs';
import './topics/floods.mjs';
import './topics/recovery.mjs';
