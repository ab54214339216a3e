import { RateLimit } from '../../main/base/rate-limit';
import { ReinsError } from '../../shared/errors';
import { MINUTE, SECOND } from '../../shared/limits';
import type { Needs } from '../services';

const REFUSALS_A_MINUTE = 60;
/** A whole office may dial from one address when the hub comes back. */
const MOST_WAITING = 2000;
const JOINED_KEPT_MS = 10 * SECOND;

export const TOO_MANY = 'Too many attempts have come from this address. Try again in a minute.';

/** One connection or request, until whoever made it has proved themselves. */
export interface Visit {
  /** Throws if its address is flooding the hub, unless it is for one of the team's devices. */
  assertMayTry(device?: string): Promise<void>;
  /** Only the first call counts. */
  end(how: { isAtFault: boolean }): void;
}

/** Bounds, for each address, what strangers can cost. */
export class Strangers {
  private readonly refusals: RateLimit;
  private readonly waiting = new Map<string, Set<Visit>>();
  private joined?: { until: number; ids: Promise<Set<string>> };

  constructor(private readonly needs: Needs<'db' | 'clock'>) {
    this.refusals = new RateLimit(REFUSALS_A_MINUTE, MINUTE, needs.clock);
  }

  /** Undefined if too many from that address are under way. */
  visit(caller: string): Visit | undefined {
    const theirs = this.waiting.get(caller) ?? new Set();
    if (theirs.size >= MOST_WAITING) return undefined;
    const visit: Visit = {
      assertMayTry: async (device) => {
        if (this.refusals.waitMs(caller) === 0 || (device && (await this.joinedIds()).has(device))) return;
        throw new ReinsError('RATE_LIMITED', TOO_MANY);
      },
      end: ({ isAtFault }) => {
        if (!theirs.delete(visit)) return;
        if (theirs.size === 0) this.waiting.delete(caller);
        if (isAtFault) this.refusals.count(caller);
      },
    };
    this.waiting.set(caller, theirs.add(visit));
    return visit;
  }

  /** A flood shares one query, and so does not shut out the team's devices that are behind the same address. */
  private joinedIds(): Promise<Set<string>> {
    const { db, clock } = this.needs;
    if (!this.joined || this.joined.until <= clock.elapsed()) {
      const rows = db.selectFrom('devices').select('id').where('state', '=', 'joined').execute();
      const ids = rows.then((all) => new Set(all.map(({ id }) => id)));
      this.joined = { until: clock.elapsed() + JOINED_KEPT_MS, ids };
    }
    return this.joined.ids;
  }
}
