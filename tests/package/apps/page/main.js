import { createFederation } from 'crosstally';
import { createArrangerFetcher } from 'crosstally/graphql';
import { createLocalIndex } from 'crosstally/local';
import network from './network.js';

// An index brings in the parts that load on demand. It is empty, so the total stays the nodes'.
const local = await createLocalIndex({ domain: { fields: { status: 'keyword' } } });
const federation = await createFederation({ network, local });
const body = { query: '{ file { hits { total } aggregations { status { bucket_count } } } }' };
const { data, errors } = await createArrangerFetcher(federation)({ body });
document.querySelector('output').textContent = errors?.[0].message ?? data.file.hits.total;
