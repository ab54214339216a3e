import { once } from 'node:events';
import { WIRE_LIMITS } from '../../../shared/team/wire';
import type { Remote } from '../../base/threads';
import { readAnchor } from '../../storage/chain/anchor';
import type { Head } from '../../storage/chain/chain';
import { lastSeq } from '../../storage/chain/records';
import type { Needs } from '../services';
import type { Member, Membership } from './membership';

import type { TeamWork } from './thread/worker';
import { wait } from './wait';

/** Records that come within this time share a batch, and so a sync of the disk. */
const GATHER_MS = 200;

export interface Sending extends Needs<'db' | 'trail' | 'keys' | 'clock'> {
  membership: Membership;
}

interface Session {
  hub: Remote<TeamWork>;
  member: Member;
  /** The last record that the hub has. */
  head: Head | undefined;
  signal: AbortSignal;
  onStored: () => void;
}

/** Sends the chain in order, from where the hub is, for as long as the link lasts. It returns once it has said that the device has left. */
export async function sendRecords(services: Sending, { hub, member, head, signal, onStored }: Session) {
  const { db, trail, keys, clock, membership } = services;
  const { span, parting, team } = member;
  // A locked keychain must not stop the records, among which a break is told too.
  const anchor = await readAnchor(keys).catch(() => undefined);
  signal.throwIfAborted();
  let after = await hub.sendChain(head, span, anchor?.fault?.message);
  signal.throwIfAborted();
  noteLoss(services, head);
  membership.noteSent(after);

  while (after < (span.through ?? Infinity)) {
    if (lastSeq(db) <= after) await once(trail.events, 'appended', { signal });
    if (!parting && lastSeq(db) - after < WIRE_LIMITS.batchRecords) await wait(clock, GATHER_MS, signal);
    // The policy may have changed since the link began.
    const stored = await hub.sendRecords(after, membership.member?.span ?? span, team.hubKey);
    signal.throwIfAborted();
    if (stored) membership.noteSent(stored.seq, stored);
    after = stored?.seq ?? span.through ?? after;
    onStored();
  }
  await hub.leave();
}

/** The hub's own signature shows that it once had more. It goes on record before a lower one takes its place. */
function noteLoss({ trail, membership }: Sending, head: Head | undefined): void {
  const { countersigned } = membership.contact;
  if (!countersigned || (head?.seq ?? 0) >= countersigned.seq) return;
  const { seq, link, signature } = countersigned;
  const summary = `The hub no longer has the records up to ${seq} that it countersigned, so they are sent again.`;
  trail.change({
    type: 'team.hub_lost_records',
    summary,
    before: [seq, link, signature],
    after: head?.seq ?? 0,
  });
  membership.noteContact({ countersigned: undefined });
}
