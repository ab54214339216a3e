import { EventEmitter } from 'node:events';
import type { ControlEvent } from '../../../shared/audit';
import { ReinsError } from '../../../shared/errors';
import type { Entry } from '../../../shared/team/entries';
import { type Team, teammate } from '../../../shared/team/team';
import type { Person } from '../../../shared/trace';
import type { LoadedPolicy } from '../../core/policy/managed-rules';
import { unsentMarker } from '../../storage/chain/pruning';
import { lastSeq } from '../../storage/chain/records';
import type { SignedHead } from '../../storage/chain/signer';
import type { Cell } from '../../storage/state';
import { appendEntries, storeLog } from '../../storage/team-log';
import type { Needs } from '../services';
import type { CheckedLog } from './thread/invited-log';
import type { Span } from './thread/outbox';

export interface Member {
  team: Team;
  /** The id of the person whose device this is. */
  owner: string;
  joinedAt: number;
  span: Span;
  /** Set once it has left. */
  parting?: true;
}

/** What came of the link, kept for the next run and for `reins doctor`. */
export interface Contact {
  at?: number;
  problem?: string;
  /** The hub has said that another try is of no use. */
  refused?: boolean;
  /** The hub's signature on the last record that it has stored. */
  countersigned?: SignedHead;
}

/** The team that this device is in, as it is stored. Each change commits with its record. */
export class Membership {
  readonly events = new EventEmitter<{ changed: [] }>();
  /** It is still set after leaving, until the hub has been told. */
  member?: Member;
  contact: Contact;
  private readonly cells: { member: Cell<Member>; contact: Cell<Contact>; unsent: Cell<number> };

  constructor(private readonly services: Needs<'db' | 'state' | 'trail' | 'managed' | 'clock'>) {
    const { state, db } = services;
    this.cells = {
      member: state.cell('team'),
      contact: state.cell('team-contact'),
      unsent: unsentMarker(db),
    };
    this.member = this.cells.member.get();
    this.contact = this.cells.contact.get() ?? {};
  }

  /** Undefined once it has left. */
  get present(): Member | undefined {
    return this.member?.parting ? undefined : this.member;
  }

  get recordsWaiting(): number {
    const through = this.member?.span.through ?? lastSeq(this.services.db);
    return Math.max(0, through - (this.cells.unsent.get() ?? through));
  }

  /** A device that is in the team already keeps its place in the chain, and its log if that is the longer. */
  join({ team, entries }: CheckedLog, policy: LoadedPolicy | undefined, owner: string, by: Person): void {
    const { db, clock } = this.services;
    const before = this.present;
    const kept = before && before.team.head.seq > team.head.seq ? before.team : team;
    const event: ControlEvent = {
      type: 'team.joined',
      summary: `This device joined the team ${team.name}, as ${teammate(team, owner)?.name}'s device.`,
      after: { team: team.id, origin: team.origin, owner, log: kept.head.seq, policy: kept.policy?.version },
      by,
    };
    const isNewPolicy = kept.policy?.version !== before?.team.policy?.version;
    this.commit(event, isNewPolicy && policy, () => {
      if (kept === team) storeLog(db, team.id, entries);
      const span = before?.span ?? { from: lastSeq(db) };
      if (!before) this.cells.unsent.set(span.from);
      return {
        team: kept,
        owner,
        span: this.spanUnder(isNewPolicy && policy, span),
        joinedAt: before?.joinedAt ?? clock.now(),
      };
    });
    this.noteContact({ at: clock.now(), problem: undefined, refused: undefined });
  }

  /** `entries` lead from the team that `member` has to `team`. */
  async follow(member: Member, team: Team, entries: Entry[]): Promise<void> {
    const { head, policy } = member.team;
    const isNewPolicy = team.policy?.version !== policy?.version;
    const event: ControlEvent = {
      type: isNewPolicy ? 'team.policy_changed' : 'team.roster_changed',
      summary: isNewPolicy
        ? `The team's managed policy v${team.policy?.version} came into force.`
        : "The team's roster changed.",
      before: { log: head.seq, policy: policy?.version },
      after: { log: team.head.seq, policy: team.policy?.version },
    };
    const next = isNewPolicy && team.policy && (await this.services.managed.prepare(team.policy));
    if (this.present !== member) return;
    this.commit(event, next, () => {
      appendEntries(this.services.db, team.id, head.seq, entries);
      return { ...member, team, span: this.spanUnder(next, member.span) };
    });
  }

  /** It takes effect at once. The hub is told when it is in reach. */
  leave(by: Person): void {
    const { db } = this.services;
    const member = this.present;
    if (!member) throw new ReinsError('NOT_FOUND', 'This device is in no team.');
    const { team, span } = member;
    const summary = `This device left the team ${team.name}.`;
    this.commit({ type: 'team.left', summary, before: { team: team.id }, by }, undefined, () => ({
      ...member,
      span: { ...span, through: lastSeq(db) + 1 },
      parting: true,
    }));
  }

  /** Ends what is left of a membership after leaving. With `by`, a person has given up on telling the hub. */
  forget(by?: Person): void {
    if (!this.member?.parting) return;
    const { name } = this.member.team;
    const unsent = this.recordsWaiting;
    const summary = `This device stopped sending to the team ${name}${unsent > 0 ? `, with records unsent: ${unsent}` : ''}.`;
    this.services.trail.change({ type: 'team.forgotten', summary, by }, () => {
      for (const cell of Object.values(this.cells)) cell.clear();
    });
    this.member = undefined;
    this.contact = {};
    this.events.emit('changed');
  }

  /** The hub has every record up to this one, so retention may drop them. */
  noteSent(seq: number, countersigned = this.contact.countersigned): void {
    this.cells.unsent.set(seq);
    this.noteContact({ countersigned, at: this.services.clock.now() });
  }

  noteContact(change: Contact): void {
    this.contact = { ...this.contact, ...change };
    try {
      this.cells.contact.set(this.contact);
    } catch {
      // It is known for this run, and the trail raises the alert about the store.
    }
  }

  /** What was done while no policy asked for content never goes with it, however late its record is sent. */
  private spanUnder(policy: LoadedPolicy | undefined | false, span: Span): Span {
    if (policy === false) return span;
    const asks = policy && 'terms' in policy && policy.terms.sendContent;
    return { ...span, contentAfter: asks ? (span.contentAfter ?? lastSeq(this.services.db)) : undefined };
  }

  /** `policy` is in force from now on. With `false`, the one that is in force stays. */
  private commit(event: ControlEvent, policy: LoadedPolicy | undefined | false, write: () => Member): void {
    const { trail, managed } = this.services;
    let member = this.member;
    const store = () => this.cells.member.set((member = write()));
    if (policy === false) trail.change(event, store);
    else managed.replace(policy, event, store);
    this.member = member;
    this.events.emit('changed');
  }
}
