import { ReinsError } from '../../../shared/errors';
import { type DeviceInvitation, invitationIn } from '../../../shared/team/invitation';
import { digestOf } from '../../../shared/team/digest';
import { teammate } from '../../../shared/team/team';
import { type Decision, type Result, untraced } from '../../../shared/trace';
import { randomId } from '../../base/digest';
import type { Thread } from '../../base/threads';
import type { Approvals } from '../../core/approvals/approvals';
import { shuttingDown } from '../../core/sessions/sessions';
import { entryAt } from '../../storage/team-log';
import type { Needs } from '../services';
import { joinPreview } from './join-preview';
import type { Membership } from './membership';
import type { CheckedLog } from './thread/invited-log';
import type { TeamWork } from './thread/worker';

const ASKER = 'joining';

interface Services extends Needs<'db' | 'log' | 'managed'> {
  approvals: Approvals;
  membership: Membership;
  thread: Thread<TeamWork>;
  onJoined(): void;
}

/** G1: whoever brings an invitation only raises a card. The device joins once a person approves it here. */
export class Joining {
  /** The ids of the cards that wait, by their invitations. */
  private readonly asked = new Map<string, Promise<string>>();
  private readonly closing = new AbortController();

  constructor(private readonly services: Services) {}

  /** Gives the id of the card. */
  async request(link: string): Promise<string> {
    // A chat puts a link in brackets, a sentence ends after it, and Windows' cmd passes single quotes on.
    const invitation = invitationIn(link.replace(/^[<'"`‘“]|[>'"`’”]?[.,]?$/g, ''));
    if (!invitation)
      throw new ReinsError(
        'INVALID_PARAMS',
        "That is not a whole invitation for a device. Copy all of the link from the hub's Devices screen.",
      );
    const key = JSON.stringify(invitation);
    const forget = () => void this.asked.delete(key);
    const card = this.asked.get(key) ?? this.raiseCard(invitation, forget);
    this.asked.set(key, card);
    card.catch(forget);
    return card;
  }

  close(): void {
    this.closing.abort(shuttingDown());
  }

  private async raiseCard(invitation: DeviceInvitation, onEnded: () => void): Promise<string> {
    const { approvals, thread, log } = this.services;
    const checked = await thread.use((work) => work.invitedLog(invitation));
    const policy = await this.policyOf(checked);
    this.assertJoinable(checked);
    approvals.assertRoom(ASKER);

    const { team } = checked;
    const id = randomId();
    let settle: (result: Result) => void = () => {};
    const asking = approvals.ask({
      card: {
        id,
        agent: 'This device',
        scope: team.origin,
        summary: `join the team ${team.name}, as ${teammate(team, invitation.owner)?.name}'s device`,
        reason:
          'A device joins a team only when you approve it here. Reins cannot tell who brought the invitation.',
      },
      preview: joinPreview(team, invitation.owner, policy && 'terms' in policy ? policy.terms : undefined),
      asker: ASKER,
      signal: this.closing.signal,
      result: new Promise((resolve) => (settle = resolve)),
    });
    void asking
      .then(({ decision }) => this.join(checked, invitation, decision))
      .then(
        () => settle({ status: 'ok', trace_id: id }),
        (error: unknown) => settle(untraced(log.explain(error, 'joining a team'))),
      )
      .finally(onEnded);
    return id;
  }

  private async join(checked: CheckedLog, { secret, owner }: DeviceInvitation, decision: Decision) {
    const { outcome, reviewer, os_account, channel } = decision;
    if (outcome === 'denied') throw new ReinsError('REVIEWER_DENIED', 'A person refused to join.');
    this.assertJoinable(checked);
    await this.services.thread.use((work) => work.enrol(checked.team, secret));
    const policy = await this.policyOf(checked);
    this.assertJoinable(checked);
    this.services.membership.join(checked, policy, owner, { reviewer, os_account, channel });
    this.services.onJoined();
  }

  private async policyOf({ team: { policy } }: CheckedLog) {
    return policy && this.services.managed.prepare(policy);
  }

  /** A new invitation of its own team is taken, as a restored hub needs. G10: one of the two logs must continue the other. */
  private assertJoinable({ team, digests }: CheckedLog): void {
    const { member } = this.services.membership;
    if (!member) return;
    const { id, name, head } = member.team;
    const refusal = (why: string) => new ReinsError('ALREADY_EXISTS', why);
    if (member.parting)
      throw refusal(
        `This device has yet to tell ${name} that it has left. Wait for that, or stop it in Settings.`,
      );
    if (id !== team.id) throw refusal(`This device is in the team ${name}. Leave it in Settings first.`);
    const common = Math.min(head.seq, team.head.seq);
    if (digestOf(entryAt(this.services.db, id, common)?.body ?? '') !== digests[common - 1])
      throw refusal(
        `The hub's log of ${name} has parted from the one that this device has checked, as after a restore. To take the hub's, leave the team in Settings, and join again.`,
      );
  }
}
