import { ReinsError } from '../../../shared/errors';
import type { Agent, Agents } from '../sessions/agents';
import { shuttingDown } from '../sessions/sessions';
import type { Workspaces } from '../sessions/workspaces';
import { randomId } from '../../base/digest';
import { type LocatedFolder, locateFolder } from '../../platform/folder-identity';
import type { Approvals } from './approvals';

/** Lets a person admit a client that arrives over the local socket, once for each client and workspace. */
export class Admissions {
  /** A refusal stays here until Reins restarts, so that a client which reconnects does not ask again. */
  private readonly asked = new Map<string, Promise<Agent>>();
  private readonly closing = new AbortController();

  constructor(
    private readonly agents: Agents,
    private readonly workspaces: Workspaces,
    private readonly approvals: Approvals,
  ) {}

  admitted(client: string, path: string): Agent | undefined {
    const workspace = this.workspaces.find(locateFolder(path));
    return workspace && this.agents.find(client, workspace);
  }

  async request(client: string, path: string): Promise<Agent> {
    const known = this.admitted(client, path);
    if (known) return known;
    const folder = locateFolder(path);
    const key = JSON.stringify([client, folder]);
    const admission = this.asked.get(key) ?? this.ask(key, client, folder);
    this.asked.set(key, admission);
    return admission;
  }

  close(): void {
    this.closing.abort(shuttingDown());
  }

  private async ask(key: string, client: string, folder: LocatedFolder): Promise<Agent> {
    const trusted = this.workspaces.find(folder) !== undefined;
    const { outcome, comment, ...person } = await this.approvals
      .ask({
        card: {
          id: randomId(),
          agent: client,
          scope: folder.root,
          summary: `connect and work in ${folder.root}`,
          reason: 'A client is admitted once for each workspace. Reins cannot check the name that it gives.',
        },
        preview: [
          {
            kind: 'facts',
            rows: [
              ['Workspace', trusted ? folder.root : `${folder.root} (approving also trusts this folder)`],
              ['It will be able to', 'read files there, except secret ones, and ask you for anything else'],
            ],
          },
        ],
        asker: 'admissions',
        signal: this.closing.signal,
      })
      .catch((error: unknown) => {
        this.asked.delete(key);
        throw error;
      });
    if (outcome === 'denied') {
      this.agents.refuse(client, folder.root, person);
      throw new ReinsError(
        'NOT_ADMITTED',
        `A person refused to admit ${client} to ${folder.root}. ${comment ?? ''}`.trim(),
      );
    }
    this.asked.delete(key);
    return this.agents.admit(client, this.workspaces.trust(folder, person), person);
  }
}
