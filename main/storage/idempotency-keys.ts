import type { Clock } from '../../shared/clock';
import { DAY } from '../../shared/limits';
import type { Db } from './database';

interface Use {
  /** A digest of the intent. */
  intent: string;
  request: string;
}

/** G3: what each `Idempotency-Key` was used for, for a day and across restarts. */
export class IdempotencyKeys {
  private readonly select;
  private readonly replace;
  private readonly expire;

  constructor(
    db: Db,
    private readonly clock: Clock,
  ) {
    this.select = db.prepare<[string, number], Use>(
      'SELECT intent, request FROM idempotency_keys WHERE key = ? AND at > ?',
    );
    this.replace = db.prepare('REPLACE INTO idempotency_keys VALUES (?, ?, ?, ?)');
    this.expire = db.prepare(
      'DELETE FROM idempotency_keys WHERE key IN (SELECT key FROM idempotency_keys WHERE at < ? LIMIT 10)',
    );
  }

  find(key: string): Use | undefined {
    return this.select.get(key, this.clock.now() - DAY);
  }

  keep(key: string, { intent, request }: Use): void {
    this.replace.run(key, intent, request, this.clock.now());
    this.expire.run(this.clock.now() - DAY);
  }
}
