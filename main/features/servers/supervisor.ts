import type { Clock } from '../../../shared/clock';
import type { ServerView } from '../../../shared/console/servers';
import { messageOf, ReinsError } from '../../../shared/errors';
import { KiB, MINUTE, SECOND } from '../../../shared/limits';
import type { Connection, Surroundings } from './connection';
import type { Launch } from './launch';
import type { Extras, ToolListing } from './listing';

const FIRST_BACK_OFF_MS = 250;
const LONGEST_BACK_OFF_MS = MINUTE;
/** A call waits out a back-off this short. A longer one is refused, so that it holds no slot in the pool. */
const WAITED_OUT_MS = 2 * SECOND;
/** A server that ran this long before it failed starts its back-off afresh. */
const STEADY_MS = MINUTE;
const STDERR_LENGTH = 16 * KiB;

export type Listed = Extras & Partial<ToolListing>;

interface Duties extends Pick<Surroundings, 'outgoing' | 'signIn'> {
  launch(): Launch;
  env(): Promise<NodeJS.ProcessEnv>;
  listed(listed: Listed): void;
  failed(problem: string): void;
  changed(): void;
}

/** Keeps one server going: starts it when it is needed, and again, with back-off, after it has failed. */
export class Supervisor {
  state: ServerView['state'] = 'idle';
  problem?: string;
  stderr = '';
  private connection?: Connection;
  private starting?: Promise<Connection>;
  private listing: Promise<void> = Promise.resolve();
  private listWaiting = false;
  private extras = Promise.resolve();
  private failures = 0;
  private startedAt = 0;
  private retryAt = 0;
  private stopped = false;

  constructor(
    private readonly name: string,
    private readonly clock: Clock,
    private readonly duties: Duties,
  ) {}

  /** A connection whose tools have been reported to `listed` as they now are. */
  async ready(): Promise<Connection> {
    const known = this.state === 'running' ? this.connection : undefined;
    if (known) {
      try {
        // Over HTTP there may be no stream to tell of a change, or of the session's end.
        await (known.announces ? this.listing : this.list(known));
        if (this.connection === known) return known;
      } catch (error) {
        if (known.busy) throw this.unavailable(messageOf(error));
        this.drop(known, messageOf(error));
      }
    }
    return (this.starting ??= this.start().finally(() => (this.starting = undefined)));
  }

  /** For good. */
  async stop(): Promise<void> {
    const { connection } = this;
    this.stopped = true;
    this.connection = undefined;
    await connection?.close();
  }

  private async start(): Promise<Connection> {
    const wait = Math.ceil(this.retryAt - this.clock.elapsed());
    if (wait > WAITED_OUT_MS)
      throw this.unavailable(`${this.problem} Try again in ${Math.ceil(wait / SECOND)} s.`, wait);
    if (wait > 0) await new Promise<void>((resolve) => this.clock.after(wait, resolve));
    const [{ Connection }, env] = await Promise.all([import('./connection'), this.duties.env()]);
    if (this.stopped) throw this.unavailable('It was stopped.');

    let launch: Launch;
    try {
      launch = this.duties.launch();
    } catch (error) {
      this.enter('failed', messageOf(error));
      throw this.unavailable(messageOf(error));
    }
    const connection: Connection = new Connection(launch, {
      env,
      clock: this.clock,
      outgoing: this.duties.outgoing,
      signIn: this.duties.signIn,
      extrasChanged: () => void this.listExtras(connection),
      stderr: (text) => this.keep(text),
      // The next call awaits this listing, and deals with its failure.
      toolsChanged: () => void this.list(connection).catch(() => {}),
      closed: () => this.state === 'running' && this.drop(connection, 'Its connection closed.'),
    });
    this.connection = connection;
    this.startedAt = this.clock.elapsed();
    this.enter('starting');
    try {
      await connection.open();
      await this.list(connection);
      await this.listExtras(connection);
    } catch (error) {
      this.drop(connection, messageOf(error));
      throw this.unavailable(this.problem ?? 'It was stopped.');
    }
    this.enter('running');
    return connection;
  }

  /** One listing runs at a time, and all who ask meanwhile share the next. */
  private list(connection: Connection): Promise<void> {
    if (this.listWaiting) return this.listing;
    this.listWaiting = true;
    const next = async () => {
      this.listWaiting = false;
      const tools = await connection.tools();
      if (this.connection === connection) this.duties.listed(tools);
    };
    return (this.listing = this.listing.then(next, next));
  }

  private listExtras(connection: Connection): Promise<void> {
    const next = async () => {
      const extras = await connection.extras();
      if (this.connection === connection) this.duties.listed(extras);
    };
    // They only inform, so a store that cannot take them fails no call.
    return (this.extras = this.extras.then(next).catch(() => {}));
  }

  private drop(connection: Connection, cause: string): void {
    if (this.connection !== connection) return;
    const problem = connection.fault ?? cause;
    const now = this.clock.elapsed();
    this.connection = undefined;
    if (now - this.startedAt > STEADY_MS && this.state === 'running') this.failures = 0;
    this.retryAt = now + Math.min(FIRST_BACK_OFF_MS * 2 ** this.failures++, LONGEST_BACK_OFF_MS);
    this.enter('failed', problem);
    if (!this.duties.signIn.needed) this.duties.failed(problem);
    void connection.close();
  }

  private enter(state: ServerView['state'], problem?: string): void {
    this.state = state;
    this.problem = problem;
    this.duties.changed();
  }

  /** It is cut between lines, since half of a secret would not be masked. */
  private keep(text: string): void {
    const all = this.stderr + text;
    this.stderr = all.length > STDERR_LENGTH ? all.slice(-STDERR_LENGTH).replace(/^.*\n?/, '') : all;
    this.duties.changed();
  }

  private unavailable(cause: string, retry_after_ms?: number): ReinsError {
    const message = `The server ${this.name} is not available, so nothing was sent to it. ${cause}`;
    return new ReinsError('SERVER_UNAVAILABLE', message, retry_after_ms ? { retry_after_ms } : undefined);
  }
}
