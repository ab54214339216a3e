import { EventEmitter } from 'node:events';
import type { Clock } from '../../../shared/clock';
import { ReinsError } from '../../../shared/errors';
import type { Mode } from '../../../shared/modes';
import type { Person } from '../../../shared/trace';
import type { Trail } from '../trail/trail';
import { randomId, randomToken, sha256 } from '../../base/digest';
import type { Collection } from '../../storage/state';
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

  constructor(
    private readonly stored: Collection<Agent>,
    private readonly trail: Trail,
    private readonly clock: Clock,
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
    this.trail.record({ type: 'agent.admitted', summary: `${describeAgent(agent)} was admitted.`, by });
    return this.save(agent);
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
    this.trail.record({ type: 'agent.admitted', summary: `${agent.name} was admitted by a pairing code.` });
    return { agent: this.save(agent), token };
  }

  refuse(name: string, root: string, by: Person): void {
    this.trail.recordIfPossible({
      type: 'agent.refused',
      summary: `${name} was not admitted to ${root}.`,
      by,
    });
  }

  issueToken(id: string, lifetimeMs: number, by: Person): { token: string; expiresAt: number } {
    const agent = this.get(id);
    const token = randomToken('reins_');
    const expiresAt = this.clock.now() + lifetimeMs;
    this.trail.record({
      type: 'agent.token_issued',
      summary: `${describeAgent(agent)} was given a token.`,
      by,
    });
    this.save({
      ...agent,
      tokens: [...agent.tokens, { hash: sha256(token), expiresAt }].slice(-TOKENS_PER_AGENT),
    });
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

  setMode(id: string, mode: Mode, by: Person): void {
    const agent = this.get(id);
    if (mode === 'bypassPermissions' || mode === agent.mode) return;
    const summary = `The default mode of ${describeAgent(agent)} changed.`;
    this.trail.record({ type: 'mode.changed', summary, before: agent.mode, after: mode, by });
    this.save({ ...agent, mode });
  }

  noteHook(id: string): void {
    this.save({ ...this.get(id), hookSeenAt: this.clock.now() });
  }

  setReadOnly(id: string, readOnly: boolean, by: Person): void {
    const agent = this.get(id);
    const summary = `${describeAgent(agent)} is ${readOnly ? 'now' : 'no longer'} read-only.`;
    this.trail.record({
      type: 'mode.changed',
      summary,
      before: { readOnly: agent.readOnly ?? false },
      after: { readOnly },
      by,
    });
    this.save({ ...agent, readOnly });
  }

  revoke(id: string, by?: Person): void {
    this.trail.recordIfPossible({
      type: 'agent.revoked',
      summary: `${describeAgent(this.get(id))} was revoked.`,
      by,
    });
    this.stored.remove(id);
    this.reindex();
    this.events.emit('revoked', id);
    this.onChange();
  }

  private save(agent: Agent): Agent {
    this.stored.put(agent);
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
