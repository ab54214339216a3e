import type { Clock } from '../../../shared/clock';
import type { Collection } from '../../storage/state';
import { HELD } from './engine/bounds';
import { named } from './words';

interface Untold {
  /** The session's. */
  id: string;
  paths: string[];
  at: number;
}

const MOST_KEPT_PATHS = 1000;

/** What sessions have yet to be told of rollbacks. It lasts through a restart, as they do. */
export class News {
  constructor(
    private readonly untold: Collection<Untold>,
    private readonly clock: Clock,
  ) {}

  add(session: string, paths: string[]): void {
    const now = this.clock.now();
    for (const { id, at } of this.untold.all()) if (now - at > HELD.ms) this.untold.remove(id);
    const all = new Set([...(this.untold.get(session)?.paths ?? []), ...paths]);
    this.untold.put({ id: session, paths: [...all].slice(0, MOST_KEPT_PATHS), at: now });
  }

  take(session: string): string | undefined {
    const untold = this.untold.get(session);
    if (!untold) return undefined;
    this.untold.remove(session);
    return `A person has rolled back changes to ${named(untold.paths)}. These may no longer be as you left them, so look at them again before you rely on them, and do not redo that work unless you are asked to.`;
  }
}
