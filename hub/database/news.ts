import { sql } from 'kysely';
import { z } from 'zod';
import type { Log } from '../../main/base/log';
import { jsonIn } from '../../shared/json';
import type { Engine } from './engine';
import type { Db } from './schema';

const CHANNEL = 'reins_hub';
const envelope = z.tuple([z.string(), z.unknown()]);

/** A kind of news. Its payload only says what to read again, and must stay under 8,000 bytes. */
export interface Subject<Payload> {
  name: string;
  payload: z.ZodType<Payload>;
}

/** How the hub's processes wake each other. The one that tells hears it too. */
export class News {
  private readonly listeners = new Set<(name: string, payload: unknown) => unknown>();
  private readonly gapListeners = new Set<() => unknown>();

  constructor(
    private readonly db: Db,
    private readonly log: Log,
  ) {}

  /** Gives what ends the listening. */
  listen(engine: Engine): Promise<() => unknown> {
    const hear = (text: string) => {
      const heard = envelope.safeParse(jsonIn(text)).data;
      if (heard) for (const listener of this.listeners) this.safely(() => listener(...heard));
    };
    return engine.listen(CHANNEL, hear, () => this.gapListeners.forEach((each) => this.safely(each)));
  }

  /** Within a transaction, it is told if and when that commits. */
  async tell<Payload>({ name }: Subject<Payload>, payload: Payload, within = this.db): Promise<void> {
    await sql`select pg_notify(${CHANNEL}, ${JSON.stringify([name, payload])})`.execute(within);
  }

  on<Payload>(subject: Subject<Payload>, listener: (payload: Payload) => unknown): () => void {
    const filter = (name: string, payload: unknown) =>
      name === subject.name && listener(subject.payload.parse(payload));
    this.listeners.add(filter);
    return () => this.listeners.delete(filter);
  }

  /** The database was out of reach, so news may have been missed. */
  onGap(listener: () => unknown): () => void {
    this.gapListeners.add(listener);
    return () => this.gapListeners.delete(listener);
  }

  private safely(listener: () => unknown): void {
    Promise.resolve()
      .then(listener)
      .catch((error: unknown) => this.log.explain(error, 'on hearing news'));
  }
}
