import { randomId } from '../../main/base/digest';
import type { Console } from '../../main/core/console/console';
import type { Card } from '../../shared/console/approvals';
import { type Input, type MethodName, type Output, valueOf } from '../../shared/console/contract';
import { cardDigestOf, statementOf } from '../../shared/team/ballot';
import { digestOf } from '../../shared/team/digest';
import { BEFORE_FOUNDING, type Change, draftEntry } from '../../shared/team/entries';
import type { TeamRole, Teammate } from '../../shared/team/roster';
import type { Needs } from '../services';
import { SoftwarePasskey } from './software-passkey';

type Hub = Needs<'origin' | 'teamLog' | 'clock'> & { console: Console<Teammate> };

/** One of the demo's people. They sign what a browser would sign, and have no power that others in their role lack. */
export class ScriptedPerson {
  readonly listed: Teammate;
  private readonly key: SoftwarePasskey;

  constructor(
    private readonly hub: Hub,
    name: string,
    role: TeamRole,
    groups: string[] = [],
  ) {
    this.key = new SoftwarePasskey(hub.origin);
    this.listed = { id: randomId(), name, role, groups, passkeys: [this.key.passkey] };
  }

  async call<M extends MethodName>(method: M, input: Input<M>): Promise<Output<M>> {
    return valueOf(
      await this.hub.console.call({ person: this.listed, role: this.listed.role }, method, input),
    );
  }

  append(change: Change): Promise<void> {
    const { teamLog, clock } = this.hub;
    const head = teamLog.isFounded ? teamLog.team.head : BEFORE_FOUNDING;
    const statement = draftEntry(head, this.listed.id, change, clock.now());
    return teamLog.append({ body: statement.text, assertion: this.key.sign(statement) });
  }

  /** Approves the first card that they have not approved yet. It is false if there is none. */
  async approve(comment: string): Promise<boolean> {
    const person = this.listed.id;
    const isOpen = ({ reviewers }: Card) => !reviewers?.approvedBy.some(({ id }) => id === person);
    const shown = (await this.call('approvals', {})).find(isOpen);
    if (!shown?.remote) return false;
    const { id, remote } = shown;
    const card = cardDigestOf(shown, await this.call('approvalPreview', { id }));
    const ballot = {
      device: remote.device.id,
      approval: remote.approval,
      card,
      outcome: 'approved',
      comment: digestOf(comment),
      person,
    } as const;
    const assertion = this.key.sign(statementOf(this.hub.teamLog.team.id, ballot));
    return (await this.call('decide', { id, outcome: 'approved', comment, signed: { card, assertion } }))
      .decided;
  }
}
