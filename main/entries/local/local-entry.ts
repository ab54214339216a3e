import type { Clock } from '../../../shared/clock';
import { ReinsError } from '../../../shared/errors';
import { findClientByMcpName } from '../../clients/registry';
import type { Admissions } from '../../core/approvals/admissions';
import type { Agents, Pass } from '../../core/sessions/agents';
import type { FailedAttempts } from '../../core/trail/failed-attempts';
import { below, followLinks } from '../../platform/paths';
import type { Greeting } from './local-socket';

/** Turns a greeting on the local socket into a pass: by its token, or by a person's admission. */
export class LocalEntry {
  constructor(
    private readonly agents: Agents,
    private readonly admissions: Admissions,
    private readonly failures: FailedAttempts,
    private readonly clock: Clock,
  ) {}

  /** Undefined if a person would have to be asked. */
  known({ token, client, workspace = '' }: Greeting): Pass | undefined {
    if (token) return this.authenticate(token);
    const agent = this.admissions.admitted(nameOf(client), workspace);
    return agent && { agent, expiresAt: Infinity };
  }

  async pass(greeting: Greeting, occasion: 'connection' | 'call'): Promise<Pass> {
    const { client, workspace = '' } = greeting;
    return (
      this.known(greeting) ?? {
        agent: await this.admissions.request(nameOf(client), workspace, occasion),
        expiresAt: Infinity,
      }
    );
  }

  /** A client's shell wanders into subfolders, which are still the workspace that it was admitted to. */
  workspaceAround(client: string, cwd: string): string {
    const real = followLinks(cwd);
    const roots = this.agents
      .all()
      .flatMap(({ name, workspace }) => (name === nameOf(client) && workspace ? workspace.root : []));
    return (
      roots.filter((root) => below(root, real) !== undefined).sort((a, b) => b.length - a.length)[0] ?? cwd
    );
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
function nameOf(given: string): string {
  const client = findClientByMcpName(given)?.id ?? given;
  return (
    client
      .replace(/[^\p{L}\p{N} ._-]+/gu, '-')
      .replace(/^[ ._-]+/, '')
      .slice(0, 64)
      .toWellFormed()
      .trim() || 'agent'
  );
}
