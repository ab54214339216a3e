import type { Dialect } from 'kysely';

/** What differs between a PostgreSQL server and the embedded one. */
export interface Engine {
  dialect: Dialect;
  /** `onGap` is called once it listens again after a break. Gives what ends the listening. */
  listen(channel: string, onPayload: (payload: string) => void, onGap: () => void): Promise<() => unknown>;
}
