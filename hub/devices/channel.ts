import type { Duplex } from 'node:stream';
import type { WebSocket } from 'ws';
import { clip } from '../../shared/clip';
import type { Clock } from '../../shared/clock';
import { messageOf } from '../../shared/errors';
import { validate } from '../../shared/intent';
import { jsonIn } from '../../shared/json';
import { formatBytes, KiB, MiB, MINUTE, SECOND } from '../../shared/limits';
import { type FromDevice, fromDeviceSchema, type FromHub } from '../../shared/team/wire';
import type { Intake } from './intake';

const BYTES_BEFORE_WELCOME = 4 * KiB;
const MESSAGES_A_MINUTE = 3000;
/** With the largest message on top, it is still too little for one device to keep the intake full. */
const MOST_IN_HAND = { messages: 16, bytes: 8 * MiB };
const MOST_SILENT_BEATS = 2;
const LONGEST_REFUSAL = 1900;
/** Long enough for a refusal to arrive. A peer that goes on sending is then cut off. */
const CLOSING_MS = 2 * SECOND;
const CLOSE_CODE = { done: 1000, stopping: 1001, refused: 1008 };

/** A device's socket, as messages that are parsed and bounded. It reads only as fast as they are dealt with. */
export class Channel {
  /** It resolves when the socket has closed. */
  readonly closed: Promise<void>;
  /** Why the hub ended it, if it did. */
  refusal?: string;
  private allowance = BYTES_BEFORE_WELCOME;
  private readonly inHand = { messages: 0, bytes: 0 };
  private silentBeats = 0;
  private minute = { endsAt: 0, messages: 0 };

  constructor(
    private readonly socket: WebSocket,
    raw: Duplex,
    private readonly intake: Intake,
    private readonly clock: Clock,
    /** It never rejects. */
    private readonly onMessage: (message: FromDevice) => Promise<void>,
  ) {
    // `ws` has one limit for a socket's whole life, so a stranger's bytes are counted before it sees them.
    raw.prependListener('data', (chunk: Buffer) => this.hear(chunk.length));
    socket.on('message', (data: Buffer) => void this.receive(data));
    socket.on('ping', () => this.count());
    // After an error `ws` closes the socket itself, with the code that names the cause.
    socket.on('error', () => this.cutOffSoon());
    this.closed = new Promise((resolve) => socket.once('close', () => resolve()));
  }

  get isOpen(): boolean {
    return this.socket.readyState === this.socket.OPEN;
  }

  /** Lifts the limit that holds for a stranger. */
  trust(): void {
    this.allowance = Infinity;
  }

  /** It resolves once the message has left, or the socket has closed, so a device that does not read piles nothing up. */
  send(message: FromHub): Promise<void> {
    return new Promise((resolve) => this.socket.send(JSON.stringify(message), () => resolve()));
  }

  refuse(message: string, { final = false } = {}): void {
    if (!this.isOpen) return;
    this.refusal = clip(message, LONGEST_REFUSAL);
    void this.send({ type: 'refused', message: this.refusal, final });
    this.close('refused');
  }

  close(why: keyof typeof CLOSE_CODE): void {
    this.socket.close(CLOSE_CODE[why]);
    this.cutOffSoon();
  }

  /** Asks for a sign of life, and ends a socket that has given none. */
  beat(): void {
    // While the hub is not reading, silence says nothing, unless the device is not reading either.
    const isExcused = this.socket.isPaused && this.socket.bufferedAmount === 0;
    if (!isExcused && ++this.silentBeats > MOST_SILENT_BEATS) this.socket.terminate();
    else this.socket.ping();
  }

  /** Reads on, or stops reading, by how much waits here and in the whole process. */
  pace(): void {
    const { messages, bytes } = this.inHand;
    const isBusy = messages >= MOST_IN_HAND.messages || bytes >= MOST_IN_HAND.bytes;
    if (this.allowance < 0 || isBusy || this.intake.isFull) this.socket.pause();
    else this.socket.resume();
  }

  private hear(bytes: number): void {
    this.silentBeats = 0;
    if ((this.allowance -= bytes) >= 0) return;
    this.refuse(`A device may send ${formatBytes(BYTES_BEFORE_WELCOME)} before it is welcomed.`);
    this.pace();
  }

  private async receive(data: Buffer): Promise<void> {
    const message = this.parse(data);
    // Records are paced by their answers, and a device that catches up sends them as fast as it can.
    if (message?.type !== 'records') this.count();
    if (!message || !this.isOpen) return;
    const { length } = data;
    this.hold(1, length);
    await this.onMessage(message);
    this.hold(-1, -length);
  }

  private parse(data: Buffer): FromDevice | undefined {
    if (!this.isOpen) return undefined;
    try {
      return validate(fromDeviceSchema, jsonIn(data.toString()), 'a message to the hub, which must be JSON');
    } catch (error) {
      this.refuse(messageOf(error));
      return undefined;
    }
  }

  private count(): void {
    const now = this.clock.elapsed();
    if (now >= this.minute.endsAt) this.minute = { endsAt: now + MINUTE, messages: 0 };
    if (++this.minute.messages > MESSAGES_A_MINUTE)
      this.refuse(`A device may send ${MESSAGES_A_MINUTE} messages a minute, apart from its records.`);
  }

  private hold(messages: number, bytes: number): void {
    this.inHand.messages += messages;
    this.inHand.bytes += bytes;
    this.intake.add(bytes);
    this.pace();
  }

  private cutOffSoon(): void {
    void this.closed.then(this.clock.after(CLOSING_MS, () => this.socket.terminate()));
  }
}
