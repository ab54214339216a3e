import { ReinsError } from '../../../shared/errors';
import { MINUTE, SECOND } from '../../../shared/limits';
import type { SignedBallot } from '../../../shared/team/ballot';
import type { Entry } from '../../../shared/team/entries';
import type { Remote, Thread } from '../../base/threads';
import type { Needs } from '../services';
import type { Member } from './membership';
import type { RemoteCards } from './remote-cards';
import { type Reporting, reportOf } from './report';
import { type Sending, sendRecords } from './send-records';
import type { TeamWork } from './thread/worker';
import { wait } from './wait';

const RETRY_MS = { first: SECOND, longest: 30 * SECOND };
const CHECK_MS = 20 * SECOND;
/** Checks that are this far apart tell of sleep, during which the hub will have given the link up. */
const ASLEEP_MS = 3 * MINUTE;

type Hub = Remote<TeamWork>;

interface Services extends Sending, Reporting, Needs<'log' | 'changes'> {
  cards: RemoteCards;
  newThread: () => Thread<TeamWork>;
  onChange: () => void;
}

/** The connection to the team's hub. It dials until it is told not to, and nothing else in Reins waits for it. */
export class Link {
  isConnected = false;
  /** Why the hub's next entry was refused. Meanwhile the roster may be behind, so no approval counts. */
  logProblem?: string;
  private running?: { stop: AbortController; thread: Thread<TeamWork>; ended: Promise<void> };
  private failures = 0;
  /** A hub sends an entry again on each connection, and its refusal is recorded once. */
  private lastRefusal?: string;

  constructor(private readonly services: Services) {}

  /** Ends the link, and dials anew at once if the device has a team. */
  restart(): void {
    const earlier = this.close();
    if (!this.services.membership.member) return;
    const [stop, thread] = [new AbortController(), this.services.newThread()];
    const ended = earlier
      .then(() => this.keepUp(thread, stop.signal))
      .catch(
        (error: unknown) =>
          void (stop.signal.aborted || this.services.log.explain(error, 'the link to the hub')),
      )
      .finally(() => thread.close());
    this.running = { stop, thread, ended };
  }

  async close(): Promise<void> {
    const { running } = this;
    running?.stop.abort();
    await Promise.all([running?.thread.close(), running?.ended]);
  }

  private async keepUp(thread: Thread<TeamWork>, signal: AbortSignal): Promise<void> {
    const { membership, clock, log, onChange } = this.services;
    this.failures = 0;
    membership.noteContact({ refused: undefined });
    onChange();
    for (let { member } = membership; member; { member } = membership) {
      const dialling = member;
      const cause = await thread
        .use((hub) => this.converse(hub, dialling, signal))
        .catch((error: unknown) => error);
      signal.throwIfAborted();
      const { code, message } = log.explain(cause, 'the link to the hub');
      const refused = code === 'REVOKED';
      if (message !== membership.contact.problem)
        log.write('info', `The link to the hub is down. ${message}`);
      membership.noteContact({ problem: message, refused });
      // The hub's word is not signed, so it lifts no policy. It only ends what the owner has left already.
      if (refused) membership.forget();
      onChange();
      if (refused) return;
      // Devices that lose their hub together must not all come back together.
      const longest = Math.min(RETRY_MS.longest, RETRY_MS.first * 2 ** this.failures++);
      await wait(clock, longest * (0.25 + 0.75 * Math.random()), signal);
    }
  }

  /** One connection. It ends only by throwing the cause. */
  private async converse(hub: Hub, member: Member, stopped: AbortSignal): Promise<void> {
    const { membership, cards, clock, changes, onChange } = this.services;
    const head = await hub.connect(member.team);
    const ended = new AbortController();
    const signal = AbortSignal.any([stopped, ended.signal]);
    const report = this.reporter(hub);
    const unsubscribe = changes.subscribe(
      (event) => event.type === 'changed' && ['agents', 'rules'].includes(event.topic) && report(),
    );
    this.isConnected = true;
    membership.noteContact({ at: clock.now(), problem: undefined });
    onChange();
    const onStored = () => {
      this.failures = 0;
      onChange();
    };
    const listening = this.listen(hub, report, signal);
    try {
      report();
      if (!member.parting) cards.attach(hub);
      const sending = sendRecords(this.services, { hub, member, head, signal, onStored });
      await Promise.all([listening, sending, this.watch(hub, signal)]);
    } finally {
      ended.abort();
      unsubscribe();
      this.isConnected = false;
      cards.detach();
      await Promise.allSettled([hub.disconnect(), listening]);
    }
  }

  /** One message at a time, so that a ballot meets every entry that came before it. */
  private async listen(hub: Hub, report: () => void, signal: AbortSignal): Promise<void> {
    this.logProblem = undefined;
    for (;;) {
      const message = await hub.receive();
      signal.throwIfAborted();
      if (message.type === 'entries') {
        await this.follow(hub, message.entries);
        report();
        continue;
      }
      await this.answer(hub, message.ballot, message.comment);
    }
  }

  private async answer(hub: Hub, ballot: SignedBallot, comment: string): Promise<void> {
    const { approval, person, outcome } = ballot;
    const isBarred = outcome === 'approved' && this.logProblem !== undefined;
    const refusal = isBarred ? this.logProblem : await this.services.cards.count(ballot, comment, hub);
    hub.send({ type: 'counted', approval, person, refusal }).catch(() => {});
  }

  private async follow(hub: Hub, entries: Entry[]): Promise<void> {
    const { membership, trail, onChange } = this.services;
    const member = membership.present;
    if (!member || entries.length === 0) return;
    const { team, digests, refusal } = await hub.followAll(member.team, entries);
    if (membership.present !== member) return;
    const isNew = refusal !== undefined && refusal !== this.lastRefusal;
    this.logProblem = refusal;
    if (team && digests.length > 0) await membership.follow(member, team, entries.slice(0, digests.length));
    if (isNew) trail.note({ type: 'team.entry_refused', summary: (this.lastRefusal = refusal) });
    onChange();
  }

  /** Finds a link that has died without a word, as one does while the machine sleeps. */
  private async watch(hub: Hub, signal: AbortSignal): Promise<void> {
    const { clock, membership } = this.services;
    let checkedAt = clock.now();
    for (;;) {
      await wait(clock, CHECK_MS, signal);
      this.failures = 0;
      if (clock.now() - checkedAt > ASLEEP_MS)
        throw new ReinsError('NETWORK_ERROR', 'This machine has been asleep.');
      checkedAt = clock.now();
      await hub.check();
      membership.noteContact({ at: checkedAt });
    }
  }

  /** Gives what sends the device's report, if that has changed. */
  private reporter(hub: Hub): () => void {
    let last = '';
    return () =>
      void reportOf(this.services, this.logProblem)
        .then((report) => {
          const isNew = JSON.stringify(report) !== last;
          last = JSON.stringify(report);
          return isNew && this.services.membership.present ? hub.send(report) : undefined;
        })
        .catch(() => {});
  }
}
