import type { Clock } from '../../shared/clock';
import { ReinsError } from '../../shared/errors';
import type { Admissions } from '../approvals/admissions';
import type { FailedAttempts } from '../audit/failed-attempts';
import type { Agents, Pass } from '../sessions/agents';
import type { Greeting } from './local-socket';

/** Turns a greeting on the local socket into a pass: by its token, or by a person's admission. */
export class LocalEntry {
  constructor(
    private readonly agents: Agents,
    private readonly admissions: Admissions,
    private readonly failures: FailedAttempts,
    private readonly clock: Clock,
  ) {}

  async pass({ token, client, workspace }: Greeting): Promise<Pass> {
    if (token) return this.authenticate(token);
    return { agent: await this.admissions.request(nameOf(client), workspace), expiresAt: Infinity };
  }

  private authenticate(token: string): Pass {
    try {
      return this.agents.authenticate(token);
    } catch (error) {
      this.failures.note('the local socket');
      throw error;
    }
  }

  /** Stops waiting after `ms`. The request for admission stays open. */
  async within<T>(ms: number, admission: Promise<T>): Promise<T> {
    let cancel = () => {};
    const message =
      'This client is waiting to be admitted. Ask the user to approve it in Reins, then call again.';
    const late = new Promise<never>((_, reject) => {
      cancel = this.clock.after(ms, () => reject(new ReinsError('NOT_ADMITTED', message)));
    });
    return Promise.race([admission, late]).finally(() => cancel());
  }
}

/** A client names itself, so the name is cut down to what an agent's name may hold. */
function nameOf(client: string): string {
  return (
    client
      .replace(/[^\p{L}\p{N} ._-]+/gu, '-')
      .replace(/^[ ._-]+/, '')
      .slice(0, 64)
      .toWellFormed()
      .trim() || 'agent'
  );
}
