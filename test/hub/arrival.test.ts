import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { verifierOf } from '../../main/storage/chain/signer.ts';
import { countersignStatement } from '../../shared/team/wire.ts';
import { foundTeam, hubInProcess, query } from './support/hub.ts';
import { Sender } from './support/sender.ts';

let hub, other, admin;
const told = [];
beforeAll(async () => {
  hub = await hubInProcess();
  ({ admin } = await foundTeam(hub));
  other = await hubInProcess({ database: hub.database, url: hub.url });
  for (const each of [hub, other])
    each.occasions.listen(async ({ device, alert }) => void told.push({ device: device.id, ...alert }));
});
afterAll(() => Promise.all([hub.close(), other.close()]));

function deviceWith(traces: number) {
  const device = new Sender(admin.id);
  for (let n = 0; n < traces; n++) device.act();
  return device;
}

/** For each branch, its cause and the numbers of its records. */
const branchesOf = async ({ id }) =>
  (
    await query(
      hub.database,
      `select cause, array_agg(r.seq::int order by r.seq) as seqs from trail_chains c join trail_records r on chain = c.id
       where device = $1 group by c.id order by c.id`,
      [id],
    )
  ).map(({ cause, seqs }) => [cause, seqs]);
const kindsTold = ({ id }) => told.filter(({ device }) => device === id).map(({ kind }) => kind);

describe('a batch', () => {
  test('is countersigned once it is committed', async () => {
    const device = deviceWith(3);
    const head = await device.sendTo(hub);
    expect(await other.trail.headOf(device.id)).toEqual(device.headAt(3));
    expect(verifierOf(hub.signer.publicKey)(countersignStatement(device.id, head), head.signature)).toBe(
      true,
    );
  });

  test('that comes twice, to two processes at once, or overlapping another, is stored once', async () => {
    const devices = Array.from({ length: 30 }, () => deviceWith(4));
    const send = (to, ...range) => devices.map((device) => to.trail.store(device, device.batch(...range)));
    await Promise.all([...send(hub, 0, 2), ...send(other, 0, 3).reverse(), ...send(hub, 0, 2)]);
    await Promise.all([...send(other, 1, 4), ...send(hub, 2, 4)]);
    for (const device of devices) {
      expect(await branchesOf(device)).toEqual([[null, [1, 2, 3, 4]]]);
      expect(kindsTold(device)).toEqual([]);
    }
  });

  test.each([
    ['do not lead to their checkpoint', (batch) => (batch.rows[0].record += ' ')],
    ['do not lead to their checkpoint', (batch) => batch.rows.reverse()],
    ['do not lead to their checkpoint', (batch) => batch.rows.pop()],
    ['content of record 3', (batch) => (batch.rows[2].content = '{}')],
    ['content of record 1', (batch) => (batch.rows[0].content = '{}')],
    ['stand-in for record 1', (batch) => (batch.rows[0].record_digest = 'a'.repeat(64))],
    ['did not sign their checkpoint', (batch) => (batch.checkpoint.signature = 'a'.repeat(128))],
    ['did not sign the marker', (batch) => (batch.pruned = batch.checkpoint)],
    ['do not begin as a chain does', (batch) => (batch.after.link = 'a'.repeat(64))],
  ])('that is malformed stores nothing: %s', async (why, spoil) => {
    const device = deviceWith(2);
    device.act({}, '{"output":[]}');
    const batch = device.batch();
    spoil(batch);
    await expect(hub.trail.store(device, batch)).rejects.toThrow(why);
    expect(await hub.trail.headOf(device.id)).toBeUndefined();
  });

  test('that the database refuses costs those in the same transaction nothing', async () => {
    const devices = Array.from({ length: 8 }, () => deviceWith(1));
    devices[5].name = 'refused';
    await query(hub.database, "alter table trail_chains add check (name <> 'refused')");
    const outcomes = await Promise.allSettled(devices.map((device) => device.sendTo(hub)));
    expect(outcomes.map(({ status }) => status === 'rejected')).toEqual(devices.map((_, at) => at === 5));
  });
});

describe('a chain that does not go on as it was', () => {
  test('a rewritten past raises one alert, and both versions are kept', async () => {
    const device = deviceWith(4);
    await device.sendTo(hub);
    device.rows.length = 2;
    for (let n = 0; n < 3; n++) device.act();
    await Promise.all([device.greet(hub), device.greet(other)]);
    expect(kindsTold(device)).toEqual(['fork']);
    await device.sendTo(hub, 0);
    await device.greet(other);
    device.act();
    await device.sendTo(other);
    expect(await branchesOf(device)).toEqual([
      [null, [1, 2, 3, 4]],
      ['fork', [3, 4, 5, 6]],
    ]);
    expect(kindsTold(device)).toEqual(['fork']);
  });

  test('a rollback raises one alert, which an admin acknowledges once', async () => {
    const device = deviceWith(4);
    await device.sendTo(hub);
    device.rows.length = 1;
    await device.greet(hub);
    device.act();
    await device.sendTo(hub, 0);
    expect(kindsTold(device)).toEqual(['rollback']);
    const [{ id }] = await hub.trail.alertsOf([device.id]);
    await admin.api('acknowledgeAlert', { id, note: 'Restored from a backup.' });
    expect(await hub.trail.alertsOf([device.id])).toEqual([]);
    expect((await admin.api('trailAlerts')).at(-1).acknowledged).toMatchObject({ by: 'Admin' });
    await expect(admin.api('acknowledgeAlert', { id, note: 'Again.' })).rejects.toThrow('does not stand');
  });

  test('a gap raises an alert, unless the device was out of the team for just that time', async () => {
    const [joined, left] = ['joined', 'left'].map((what) => ({ type: `team.${what}`, summary: what }));
    const [skipper, leaver] = [deviceWith(1), deviceWith(1)];
    skipper.append(joined).act();
    leaver.append(joined).append(left);
    for (const device of [skipper, leaver]) {
      await device.sendTo(hub, 1);
      device.act();
      await device.append(joined).sendTo(hub, 4);
    }
    expect([kindsTold(skipper), kindsTold(leaver)]).toEqual([['gap'], []]);
    expect((await branchesOf(skipper))[1]).toEqual(['gap', [5]]);
    expect((await branchesOf(leaver))[1]).toEqual(['rejoined', [5]]);
  });

  test('a head that moved after the welcome is no fork, and a fault that the device knows of is told once', async () => {
    const device = deviceWith(5);
    await device.sendTo(hub);
    const head = device.signer.signHead('checkpoint', device.headAt());
    await hub.trail.checkChain(device, { head, at_yours: device.headAt(2).link });
    for (const each of [hub, other]) await device.greet(each, 'Record 2 was edited.');
    expect(kindsTold(device)).toEqual(['fault']);
  });
});

test("the hub's own events form one chain across processes, and go with a transaction that fails", async () => {
  const event = { kind: 'tested', summary: 'was tested' };
  const before = (await hub.trail.headOf('hub')).seq;
  await Promise.all(Array.from({ length: 20 }, (_, n) => (n % 2 ? hub : other).recordEvent(event)));
  const failing = hub.db
    .transaction()
    .execute((trx) => hub.recordEvent(event, trx).then(() => Promise.reject(new Error('no'))));
  await expect(failing).rejects.toThrow('no');
  const [[, seqs]] = await branchesOf({ id: 'hub' });
  expect(seqs).toEqual(Array.from({ length: before + 20 }, (_, at) => at + 1));
});
