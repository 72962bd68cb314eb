// Random histories of one row, as a database would log them and Kafka would deliver them: in order,
// with stretches repeated. The row must end up right, or be listed as refused.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createLocalIndex } from '../../dist/local.js';
import { createRandom } from '../support/random.mjs';
import { domain } from './event-cases.mjs';
import { recordsOf } from './support.mjs';

// Each gives the source of the snapshot, and a function for that of each further change.
const logs = {
  PostgreSQL({ chance, int }) {
    let [lastCommit, lsn, time] = [null, chance(0.5) ? 900 : 1000, 5_000];
    const source = (more) => ({
      lsn,
      sequence: JSON.stringify([lastCommit, lsn].map((each) => each && String(each))),
      ts_ms: time,
      ...more,
    });
    return {
      snapshot: source({ lsn: 1000, ts_ms: time + int(0, 5) }),
      next() {
        lsn += int(1, 9);
        const made = source();
        if (chance(0.6)) [lastCommit, lsn, time] = [lsn + 200, lsn + 200, time + int(0, 3)];
        return made;
      },
    };
  },
  MySQL({ chance, int }) {
    const [hasGtids, isCompressed] = [chance(0.5), chance(0.3)];
    let [server, file, pos, transaction, time] = [1, 5, 100, 1, 5_000];
    const position = () => ({ file: `bin.00000${file}`, pos, ts_ms: time });
    let isFirst = true;
    return {
      snapshot: { ...position(), server_id: 0, row: 0, ts_ms: time + int(0, 5) },
      next() {
        const isNewTransaction = isFirst || chance(0.6);
        isFirst = false;
        if (isNewTransaction) [transaction, time] = [transaction + 1, time + int(0, 3)];
        if (isNewTransaction || !isCompressed) pos += 10;
        if (isNewTransaction && chance(0.15)) {
          // A failover takes longer than the clocks of two servers differ.
          [server, file, pos, time] = [server + 1, int(1, 9), int(4, 200), time + 10_000];
        }
        const gtid = hasGtids ? `server${server}:${transaction}` : null;
        return { ...position(), server_id: server, gtid, row: int(0, 2) };
      },
    };
  },
};

function history(random, log, id) {
  const { snapshot, next } = log(random);
  let row = { id, status: 'first' };
  const events = [{ op: 'r', source: snapshot, after: row }];
  for (let i = random.int(1, 6); i > 0; i--) {
    const before = row;
    row = before && random.chance(0.2) ? null : { id, status: random.pick([...'abcdef']) };
    events.push({ op: !row ? 'd' : before ? 'u' : 'c', source: next(), before, after: row });
  }
  for (const event of events) event.source.table = 'invoice';
  const crash = random.int(0, events.length);
  return { row, events: [...events.slice(0, crash), ...events.slice(random.int(0, crash))] };
}

for (const [name, log] of Object.entries(logs)) {
  test(`a row of ${name} ends up right, or is listed as refused`, async (t) => {
    const random = createRandom(1);
    const histories = Array.from({ length: 400 }, (_, id) => history(random, log, id));
    const index = await createLocalIndex({ domain });
    t.after(() => index.close());
    await index.apply(histories.flatMap(({ events }) => events));
    const refused = new Set((await index.refusedChanges()).map(({ id }) => id));
    const records = recordsOf(index);
    histories.forEach(({ row, events }, id) => {
      if (refused.has(String(id))) return;
      assert.equal(records[id]?.status, row?.status, JSON.stringify(events));
    });
    t.diagnostic(`${refused.size} of ${histories.length} rows have a refused change`);
    assert.ok(!refused.has(undefined) && refused.size < histories.length / 2);
  });
}
