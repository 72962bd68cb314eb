import { createFederation } from 'crosstally';
import { createArrangerFetcher } from 'crosstally/graphql';
import network from './network.js';

const federation = await createFederation({ network });
const body = { query: '{ file { hits { total } aggregations { status { bucket_count } } } }' };
const { data, errors } = await createArrangerFetcher(federation)({ body });
document.querySelector('output').textContent = errors?.[0].message ?? data.file.hits.total;
