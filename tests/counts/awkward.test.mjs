// Seeded records on three real nodes that disagree. The topics share one start of the servers.
import './awkward/filters.mjs';
import './awkward/values.mjs';
import './awkward/numbers.mjs';
import './awkward/discovery.mjs';
import './awkward/toggles.mjs';
import './awkward/storage.mjs';
