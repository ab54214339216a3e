import { LRUCache } from 'lru-cache';
import { HOUR } from '../../../shared/limits';
import { sha256 } from '../../base/digest';
import type { Agents, Pass } from './agents';
import { type Attachment, Connection } from './connection';
import type { LoadedSession } from './session';
import type { Sessions } from './sessions';

/** What a hook says of where it comes from. */
export interface HookOrigin {
  /** The client's id for the conversation. */
  conversation: string;
  /** The ids of the processes above the hook, nearest first. The client is one of them. */
  ancestors(): Promise<number[]>;
}

/** What an MCP call says of where it comes from, if anything. */
export interface CallOrigin {
  conversation?: string;
  /** The id under which the client's hook announced this call. */
  callId?: string;
}

/**
 * Joins the MCP connection and the hooks of one window of a client into one session. A hook always names its
 * conversation. A connection is matched to it by the process that they share, and call by call.
 */
export class Windows {
  private readonly connections = new Set<Connection>();
  /** The conversation of each MCP call that a hook has announced, by the call's id and by the client's process. */
  private readonly announced = new LRUCache<string, string>({ max: 1000, ttl: HOUR });

  constructor(
    private readonly sessions: Sessions,
    private readonly agents: Agents,
  ) {}

  connect(attachment: Attachment): Connection {
    const { pass, key, via, process } = attachment;
    const session = this.sessions.findOrStart(pass, key, via);
    if (process !== undefined) this.sessions.link(session, processKey(process));
    const forget = () => {
      this.connections.delete(connection);
      if (process !== undefined) this.sessions.unlink(pass.agent, processKey(process));
    };
    const connection = new Connection(attachment, session, this.sessions, this.agents, forget);
    this.connections.add(connection);
    return connection;
  }

  async sessionOfHook(pass: Pass, origin: HookOrigin): Promise<LoadedSession> {
    const key = keyOf(origin.conversation);
    const known = this.sessions.find(pass, key, 'hook');
    const window = known?.connections ? undefined : await this.unjoinedWindowOf(pass, origin);
    if (!known) this.agents.noteHook(pass.agent.id);
    if (window) return this.join(window, key, 'hook');
    const earlier = known ? undefined : await this.windowFromLastRun(pass, origin);
    if (earlier) this.sessions.link(earlier, key);
    return this.named(this.sessions.findOrStart(pass, key, 'hook'));
  }

  hasOpen({ agent }: Pass, { conversation }: HookOrigin): boolean {
    return this.sessions.recordOf(agent, keyOf(conversation))?.state === 'open';
  }

  /** A hook tells that its client is about to call one of Reins' own tools. `callId` is given if that call will carry it. */
  async expectCall(pass: Pass, origin: HookOrigin, callId: string | undefined): Promise<void> {
    await this.sessionOfHook(pass, origin);
    const names =
      callId === undefined ? (await origin.ancestors()).map((id) => `process ${id}`) : [`call ${callId}`];
    for (const name of names) this.announced.set(`${pass.agent.id} ${name}`, origin.conversation);
  }

  sessionOfCall(connection: Connection, { conversation, callId }: CallOrigin): LoadedSession {
    const { pass, process, via } = connection.attachment;
    const announcedBy = (name: string) => this.announced.get(`${pass.agent.id} ${name}`);
    const named = conversation ?? announcedBy(`call ${callId}`) ?? announcedBy(`process ${process}`);
    if (named === undefined || !this.agents.has(pass.agent.id)) return connection.resume();
    return this.join(connection, keyOf(named), via);
  }

  /** A conversation that is new to Reins takes over the session that its window has had so far. */
  private join(connection: Connection, key: string, via: Attachment['via']): LoadedSession {
    const { pass } = connection.attachment;
    const own = connection.resume();
    if (!own.record.hasConversation && !this.sessions.find(pass, key, via)) this.sessions.link(own, key);
    connection.moveTo(this.named(this.sessions.findOrStart(pass, key, via)));
    return connection.session;
  }

  private named(session: LoadedSession): LoadedSession {
    if (!session.record.hasConversation) this.sessions.update(session, { hasConversation: true });
    return session;
  }

  /** The connection that the hook's own client started, if it has no conversation yet and no other could be meant. */
  private async unjoinedWindowOf({ agent }: Pass, origin: HookOrigin): Promise<Connection | undefined> {
    const ofAgent = () =>
      [...this.connections].filter(({ attachment }) => attachment.pass.agent.id === agent.id);
    const isUnjoined = ({ session, attachment }: Connection) =>
      attachment.process !== undefined && !session.record.hasConversation;
    if (!ofAgent().some(isUnjoined)) return undefined;
    for (const id of await origin.ancestors()) {
      const started = ofAgent().filter(({ attachment }) => attachment.process === id);
      if (started.length > 0) return started.length === 1 ? started.find(isUnjoined) : undefined;
    }
    return undefined;
  }

  /** After a restart, `reins mcp` connects only with its next call, and the window's first hook may come before that. */
  private async windowFromLastRun(pass: Pass, origin: HookOrigin): Promise<LoadedSession | undefined> {
    for (const id of await origin.ancestors()) {
      const record = this.sessions.recordOf(pass.agent, processKey(id));
      if (!record) continue;
      const isConnected = [...this.connections].some(({ session }) => session.id === record.id);
      const isMeant = !isConnected && !record.hasConversation && record.state !== 'ended';
      return isMeant ? this.sessions.resume(record.id, pass, 'hook') : undefined;
    }
    return undefined;
  }
}

const processKey = (id: number) => `process ${id}`;
const keyOf = (conversation: string) => `conversation ${sha256(conversation)}`;
