import type { Duplex } from 'node:stream';
import type { WebSocket } from 'ws';
import { randomId } from '../../main/base/digest';
import type { RateLimit } from '../../main/base/rate-limit';
import type { Head } from '../../main/storage/chain/chain';
import { fingerprintOf, type SignedHead, verifierOf } from '../../main/storage/chain/signer';
import { type ErrorCode, ReinsError } from '../../shared/errors';
import { MiB, SECOND } from '../../shared/limits';
import type { Entry } from '../../shared/team/entries';
import { type FromDevice, helloStatement, WIRE_VERSION } from '../../shared/team/wire';
import type { Needs } from '../services';
import { Channel } from './channel';
import type { CardKeeper, Desk, Device, Message } from './device';
import type { Intake } from './intake';
import type { Membership } from './membership';
import type { Presence } from './presence';
import type { Visit } from './strangers';

const HELLO_WITHIN_MS = 10 * SECOND;
const ENTRIES_AT_ONCE = MiB;

/** What links need of the feature that stores records. */
export interface RecordKeeper {
  headOf(device: string): Promise<Head | undefined>;
  checkChain(device: Device, message: Message<'chain'>): Promise<void>;
  store(device: Device, message: Message<'records'>): Promise<SignedHead>;
}

export interface LinkNeeds extends Needs<'db' | 'teamLog' | 'origin' | 'clock' | 'log'> {
  membership: Membership;
  presence: Presence;
  trail: RecordKeeper;
  cards: CardKeeper;
  intake: Intake;
  /** By device. */
  hellos: RateLimit;
  /** Runs one admission when its turn comes. */
  inTurn: (admit: () => Promise<void>) => Promise<void>;
}

/** One conversation with a device. Whatever fails ends it, and the device dials again and says what was not answered. */
export class Link {
  readonly channel: Channel;
  /** The device that has proved its key here, whether or not it is the team's. */
  claimed?: string;
  /** It resolves when the socket has closed, and all that came over it is dealt with. */
  readonly ended: Promise<void>;
  private readonly id = randomId();
  private readonly nonce = randomId();
  private readonly cancelDeadline: () => void;
  private greeting?: Promise<void>;
  private peer?: { device: Device; desk: Desk };
  private entriesSent = 0;
  private failure?: ErrorCode;
  /** Each lane keeps its order. There are two, so that a card never waits behind a batch of records. */
  private readonly lanes = { cards: Promise.resolve(), records: Promise.resolve() };

  constructor(
    socket: WebSocket,
    raw: Duplex,
    private readonly visit: Visit,
    private readonly needs: LinkNeeds,
  ) {
    const { intake, clock } = needs;
    this.channel = new Channel(socket, raw, intake, clock, (message) => this.receive(message));
    this.cancelDeadline = clock.after(HELLO_WITHIN_MS, () =>
      this.channel.refuse(`A device must say hello within ${HELLO_WITHIN_MS / SECOND} seconds.`),
    );
    this.ended = this.channel.closed.then(() => this.finish());
    void this.channel.send({ type: 'challenge', nonce: this.nonce });
  }

  /** Ends the link if it no longer stands, and otherwise sends what waits for the device. */
  async lookAgain(): Promise<void> {
    await this.greeting;
    const { peer } = this;
    if (!peer) return;
    await this.attempt(() => this.needs.membership.confirm(peer.device.id, this.id));
    await this.inLane('cards', () => peer.desk.deliver());
  }

  /** The team's log has grown. */
  async followLog(): Promise<void> {
    await this.greeting;
    const { peer } = this;
    if (!peer) return;
    await this.attempt(() => this.needs.membership.ownerOf({ ...peer.device, state: 'joined' }));
    await this.inLane('cards', () => this.sendEntries());
  }

  private receive(message: FromDevice): Promise<void> {
    if (message.type === 'hello' && !this.greeting)
      return (this.greeting = this.attempt(() => this.greet(message)));
    if (message.type === 'hello' || !this.peer)
      return Promise.resolve(
        this.channel.refuse('A device must say hello once, and then wait for its welcome.'),
      );

    const { membership, trail } = this.needs;
    const { device, desk } = this.peer;
    switch (message.type) {
      case 'report':
        return this.inLane('cards', () => membership.keepReport(device.id, this.id, message));
      case 'chain':
        return this.inLane('records', () => trail.checkChain(device, message));
      case 'records':
        return this.inLane('records', async () =>
          this.channel.send({ type: 'stored', head: await trail.store(device, message) }),
        );
      case 'entry':
        return this.inLane('cards', () => this.needs.teamLog.takeBack(message, device.name));
      case 'leave':
        return this.inLane('records', () => this.leave(device));
      default:
        return this.inLane('cards', () => desk.receive(message));
    }
  }

  private async greet(hello: Message<'hello'>): Promise<void> {
    const { hellos, inTurn, origin } = this.needs;
    this.cancelDeadline();
    if (hello.wire !== WIRE_VERSION) {
      const older = hello.wire < WIRE_VERSION ? 'this device' : 'the hub';
      throw new ReinsError(
        'UNSUPPORTED',
        `This device and its hub do not speak alike. Upgrade Reins on ${older}.`,
      );
    }
    const id = fingerprintOf(hello.key);
    await this.visit.assertMayTry(id);
    if (!verifierOf(hello.key)(helloStatement(origin, this.nonce), hello.signature))
      throw new ReinsError('UNAUTHORIZED', `The hello is not signed with its key, for the hub at ${origin}.`);
    this.claimed = id;
    if (!hellos.take(id))
      throw new ReinsError(
        'RATE_LIMITED',
        'This device has dialled too often. It may try again in a minute.',
      );
    await inTurn(() => this.welcome(hello));
  }

  private async welcome(hello: Message<'hello'>): Promise<void> {
    const { membership, presence, trail } = this.needs;
    // A device that has tired of waiting is dialling again.
    if (!this.channel.isOpen) return;
    const device = await membership.admit(hello, { link: this.id, holder: await presence.holder() });
    const head = await trail.headOf(device.id);
    this.peer = { device, desk: this.deskFor(device) };
    this.entriesSent = hello.log;
    this.channel.trust();
    this.visit.end({ isAtFault: false });
    void this.channel.send({ type: 'welcome', head, log: this.needs.teamLog.team.head.seq });
    void this.followLog();
  }

  private deskFor(device: Device): Desk {
    const { db, cards, membership, teamLog } = this.needs;
    return cards.deskFor({
      device,
      write: (work) =>
        db.transaction().execute(async (transaction) => {
          await membership.confirm(device.id, this.id, transaction);
          await work(transaction);
        }),
      sendAfterLog: async (messages) => {
        await teamLog.refresh();
        await this.sendEntries();
        for (const message of messages) await this.channel.send(message);
      },
    });
  }

  private async sendEntries(): Promise<void> {
    while (this.channel.isOpen) {
      const entries = firstPageOf(this.needs.teamLog.entriesAfter(this.entriesSent));
      if (entries.length === 0) return;
      this.entriesSent += entries.length;
      await this.channel.send({ type: 'entries', entries });
    }
  }

  private async leave(device: Device): Promise<void> {
    // Otherwise the news of its leaving could end this link first, with a refusal.
    this.peer = undefined;
    await this.needs.membership.leave(device);
    this.channel.close('done');
  }

  private inLane(lane: keyof Link['lanes'], work: () => Promise<void>): Promise<void> {
    return (this.lanes[lane] = this.lanes[lane].then(() => this.attempt(work)));
  }

  private async attempt(work: () => unknown): Promise<void> {
    if (this.failure) return;
    try {
      await work();
    } catch (error) {
      const { code, message } = this.needs.log.explain(error, "a device's link");
      this.failure = code;
      this.channel.refuse(message, { final: code === 'UNAUTHORIZED' });
    }
  }

  private async finish(): Promise<void> {
    this.cancelDeadline();
    await this.greeting;
    await Promise.all(Object.values(this.lanes));
    const { claimed, peer, channel, needs } = this;
    const isOutsider = !claimed || (!peer && this.failure === 'UNAUTHORIZED');
    this.visit.end({ isAtFault: isOutsider });
    if (peer && channel.refusal)
      needs.log.write('info', `The hub ended the link of the device ${peer.device.name}. ${channel.refusal}`);
    // An admission that seemed to fail may have been committed all the same.
    if (!isOutsider) await needs.presence.release(claimed, this.id);
  }
}

function firstPageOf(entries: Entry[]): Entry[] {
  let size = 0;
  return entries.filter(({ body }, index) => (size += body.length) <= ENTRIES_AT_ONCE || index === 0);
}
