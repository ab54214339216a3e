import { EventEmitter } from 'node:events';
import type { ControlEvent } from '../../../shared/audit';
import type { Clock } from '../../../shared/clock';
import { ReinsError } from '../../../shared/errors';
import type { Mode } from '../../../shared/modes';
import type { Person } from '../../../shared/trace';
import { randomId, randomToken, sha256 } from '../../base/digest';
import type { Collection } from '../../storage/state';
import type { Trail } from '../trail/trail';
import type { Workspace } from './workspaces';

/** An admitted client, in one workspace. */
export interface Agent {
  id: string;
  name: string;
  workspace?: Workspace;
  /** The mode in which its sessions start. Never `bypassPermissions`. */
  mode: Mode;
  readOnly?: boolean;
  /** When its hook last began a session. Without one, Reins sees only its MCP calls. */
  hookSeenAt?: number;
  admittedAt: number;
  /** It claimed a pairing code, and has that page and nothing else. */
  guest?: true;
  /** G7: only hashes. */
  tokens: { hash: string; expiresAt: number }[];
}

/** An agent, and until when the way that it came in stays good. */
export interface Pass {
  agent: Agent;
  expiresAt: number;
}

/** Each `reins serve --agent` prints a new token, and the earlier ones keep working up to this many. */
const TOKENS_PER_AGENT = 50;

export class Agents {
  readonly events = new EventEmitter<{ revoked: [id: string] }>();
  private readonly byTokenHash = new Map<string, { id: string; expiresAt: number }>();

  private readonly modesForThisRun = new Map<string, Mode>();

  constructor(
    private readonly stored: Collection<Agent>,
    private readonly trail: Trail,
    private readonly clock: Clock,
    /** From `--mode`: it overrides the agents' own defaults for this run. */
    public startMode: Mode | undefined,
    private readonly onChange: () => void,
  ) {
    this.reindex();
  }

  all(): Agent[] {
    return this.stored.all();
  }

  get(id: string): Agent {
    const agent = this.stored.get(id);
    if (!agent) throw new ReinsError('REVOKED', 'This agent has been revoked. A person must admit it again.');
    return agent;
  }

  has(id: string): boolean {
    return this.stored.get(id) !== undefined;
  }

  find(name: string, workspace: Workspace | undefined): Agent | undefined {
    return this.all().find((agent) => agent.name === name && agent.workspace?.id === workspace?.id);
  }

  admit(name: string, workspace: Workspace | undefined, by: Person): Agent {
    const known = this.find(name, workspace);
    if (known) return known;
    const agent: Agent = {
      id: randomId(),
      name,
      workspace,
      mode: 'manual',
      admittedAt: this.clock.now(),
      tokens: [],
    };
    return this.save(agent, { type: 'agent.admitted', summary: `${describeAgent(agent)} was admitted.`, by });
  }

  /** A guest chooses its own name, so it gets a prefix that no other agent can have, and that agent's rules do not fit it. */
  admitGuest(name: string, expiresAt: number): { agent: Agent; token: string } {
    const token = randomToken('plg_agent_');
    const tokens = [{ hash: sha256(token), expiresAt }];
    const agent: Agent = {
      id: randomId(),
      name: `guest:${name}`,
      guest: true,
      mode: 'manual',
      admittedAt: this.clock.now(),
      tokens,
    };
    this.save(agent, { type: 'agent.admitted', summary: `${agent.name} was admitted by a pairing code.` });
    return { agent, token };
  }

  refuse(name: string, root: string, by: Person): void {
    this.trail.note({ type: 'agent.refused', summary: `${name} was not admitted to ${root}.`, by });
  }

  issueToken(id: string, lifetimeMs: number, by: Person): { token: string; expiresAt: number } {
    const agent = this.get(id);
    const token = randomToken('reins_');
    const expiresAt = this.clock.now() + lifetimeMs;
    this.save(
      {
        ...agent,
        tokens: [...agent.tokens, { hash: sha256(token), expiresAt }].slice(-TOKENS_PER_AGENT),
      },
      {
        type: 'agent.token_issued',
        summary: `${describeAgent(agent)} was given a token.`,
        by,
      },
    );
    return { token, expiresAt };
  }

  authenticate(token: string): Pass {
    const entry = this.byTokenHash.get(sha256(token));
    if (!entry) {
      throw new ReinsError(
        'UNAUTHORIZED',
        'The token is missing, unknown or revoked. A person can make one in Sessions.',
      );
    }
    if (entry.expiresAt <= this.clock.now()) throw tokenExpired();
    return { agent: this.get(entry.id), expiresAt: entry.expiresAt };
  }

  /** The mode of its sessions, unless they are given their own. */
  modeOf(agent: Agent): Mode {
    return this.modesForThisRun.get(agent.id) ?? this.startMode ?? (this.stored.get(agent.id) ?? agent).mode;
  }

  /** `alongside` is written in the same transaction. Bypass is never remembered beyond this run. */
  setMode(id: string, mode: Mode, by?: Person, alongside?: () => void): void {
    const agent = this.get(id);
    const remembered = mode === 'bypassPermissions' ? agent.mode : mode;
    const before = [this.modeOf(agent), agent.mode].find((earlier) => earlier !== mode);
    if (!before && !alongside) return;
    const summary = `The default mode of ${describeAgent(agent)} changed.`;
    this.trail.change({ type: 'mode.changed', summary, before: before ?? mode, after: mode, by }, () => {
      this.stored.put({ ...agent, mode: remembered });
      alongside?.();
    });
    this.modesForThisRun.set(id, mode);
    this.onChange();
  }

  isReadOnly(agent: Agent): boolean {
    return (this.stored.get(agent.id) ?? agent).readOnly ?? false;
  }

  noteHook(id: string): void {
    this.stored.put({ ...this.get(id), hookSeenAt: this.clock.now() });
    this.onChange();
  }

  setReadOnly(id: string, readOnly: boolean, by: Person): void {
    const agent = this.get(id);
    const summary = `${describeAgent(agent)} is ${readOnly ? 'now' : 'no longer'} read-only.`;
    this.save(
      { ...agent, readOnly },
      {
        type: 'mode.changed',
        summary,
        before: { readOnly: agent.readOnly ?? false },
        after: { readOnly },
        by,
      },
    );
  }

  revoke(id: string, by?: Person): void {
    this.trail.change(
      {
        type: 'agent.revoked',
        summary: `${describeAgent(this.get(id))} was revoked.`,
        by,
      },
      () => this.stored.remove(id),
    );
    this.reindex();
    this.modesForThisRun.delete(id);
    this.events.emit('revoked', id);
    this.onChange();
  }

  revokeAllIn(workspaceId: string, by: Person): void {
    for (const { id, workspace } of this.all()) if (workspace?.id === workspaceId) this.revoke(id, by);
  }

  private save(agent: Agent, event: ControlEvent): Agent {
    this.trail.change(event, () => this.stored.put(agent));
    this.reindex();
    this.onChange();
    return agent;
  }

  private reindex(): void {
    this.byTokenHash.clear();
    for (const { id, tokens } of this.all()) {
      for (const { hash, expiresAt } of tokens) this.byTokenHash.set(hash, { id, expiresAt });
    }
  }
}

export function tokenExpired(): ReinsError {
  return new ReinsError('UNAUTHORIZED', 'The token has expired. A person can make a new one in Sessions.');
}

function describeAgent({ name, workspace }: Agent): string {
  return workspace ? `${name} in ${workspace.root}` : name;
}
