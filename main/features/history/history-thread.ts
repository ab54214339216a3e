import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { HOUR, MINUTE } from '../../../shared/limits';
import { Thread } from '../../base/threads';
import type { Needs } from '../services';
import { historyFile, readHistory, releasedUndoFolder } from './engine/database';
import type { EngineSetup } from './engine/engine';
import { needsTidying } from './engine/retention';
import type { Answer, Arguments, HistoryWork, Method } from './worker';

/** The worker holds each workspace's snapshot in memory, and an agent often thinks for minutes between commands. */
const IDLE_MS = 15 * MINUTE;
const TRIM_AFTER_ACTIONS = 500;

/** The main thread's way to history's engine. */
export class HistoryThread {
  private readonly thread: Thread<HistoryWork>;
  private trimmed: { at: number; actionsSince: number };
  private started = false;

  constructor(private readonly needs: Needs<'host' | 'dataFolder' | 'db' | 'keys' | 'clock' | 'log'>) {
    const { host, dataFolder, db, keys, clock } = needs;
    const built = (name: string) => join(host.buildFolder, 'main', name);
    const setup: EngineSetup = {
      walkerFile: built('walk-worker.cjs'),
      dataFolder,
      lasting: !db.memory,
      key: keys.derive('undo'),
    };
    this.thread = new Thread(built('history-worker.cjs'), setup, clock, IDLE_MS);
    this.trimmed = { at: clock.now(), actionsSince: 0 };
  }

  /** Whether anything has ever been kept. Until then no thread is started to answer a question. */
  get inUse(): boolean {
    const { dataFolder } = this.needs;
    return this.started || existsSync(historyFile(dataFolder)) || existsSync(releasedUndoFolder(dataFolder));
  }

  /** Ends what the last run left unfinished, and drops what is too old. Gives the rollbacks that it finished. */
  async tidy(): Promise<Answer<'takeRecovered'>> {
    if (!this.needsTidying()) return [];
    const recovered = this.call('takeRecovered');
    this.call('trim')
      .then(() => this.thread.rest())
      .catch((error: unknown) => this.needs.log.explain(error, "history's trim"));
    return recovered;
  }

  call<M extends Method>(method: M, ...rest: Arguments<M>): Promise<Answer<M>> {
    this.started = true;
    // The types of a remote function lose the tie between its method and its answer.
    return this.thread.use((work) => work.call(method, this.needs.clock.now(), rest) as Promise<Answer<M>>);
  }

  /** For work that nobody waits for. */
  tell<M extends Method>(method: M, ...rest: Arguments<M>): void {
    if (this.inUse)
      this.call(method, ...rest).catch((error: unknown) =>
        this.needs.log.explain(error, `history's ${method}`),
      );
  }

  /** Keeps the worker running until the function that it gives is called. */
  hold(): () => void {
    let release = () => {};
    const released = new Promise<void>((resolve) => (release = resolve));
    this.thread.use(() => released).catch(() => {});
    return release;
  }

  trimIfDue(): void {
    const at = this.needs.clock.now();
    if (++this.trimmed.actionsSince < TRIM_AFTER_ACTIONS && Math.abs(at - this.trimmed.at) < HOUR) return;
    this.trimmed = { at, actionsSince: 0 };
    this.tell('trim');
  }

  /** Waits for what has been asked already. */
  async close(): Promise<void> {
    if (this.started) await this.thread.use((work) => work.close()).catch(() => {});
    await this.thread.close();
  }

  private needsTidying(): boolean {
    const { dataFolder, clock } = this.needs;
    if (existsSync(releasedUndoFolder(dataFolder))) return true;
    if (!existsSync(historyFile(dataFolder))) return false;
    const db = readHistory(dataFolder);
    try {
      return db.pragma('user_version', { simple: true }) !== 0 && needsTidying(db, clock.now());
    } finally {
      db.close();
    }
  }
}
