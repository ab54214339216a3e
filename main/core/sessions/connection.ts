import type { Via } from '../../../shared/console/sessions';
import { isStricter } from '../../../shared/modes';
import type { Agents, Pass } from './agents';
import type { LoadedSession } from './session';
import type { Sessions } from './sessions';

export interface Attachment {
  pass: Pass;
  via: Via;
  /** The same when this connection comes back after a restart. */
  key: string;
  /** The id of the client's process, where it is on this machine. */
  process?: number;
}

/** An MCP connection, attached to the session of whichever conversation its client is calling for. */
export class Connection {
  private current: LoadedSession;
  /** A client may hold several conversations at once, so a session that the connection has left stays open. */
  private readonly served = new Set<LoadedSession>();

  constructor(
    readonly attachment: Attachment,
    first: LoadedSession,
    private readonly sessions: Sessions,
    private readonly agents: Agents,
    private readonly onClose: () => void,
  ) {
    this.current = this.hold(first);
  }

  /** Its session as it is now, which may have ended. */
  get session(): LoadedSession {
    return this.current;
  }

  /** Its session for a new call. One that gave way to others, or was reopened by a person, goes on. */
  resume(): LoadedSession {
    const { pass, via } = this.attachment;
    if (this.current.ended.aborted && this.agents.has(pass.agent.id))
      this.current = this.hold(
        this.sessions.resume(this.current.id, pass, via) ?? this.sessions.start(pass, via),
      );
    return this.current;
  }

  moveTo(next: LoadedSession): void {
    const left = this.resume();
    if (left.id === next.id) return;
    const { hasConversation, hasCalled, ownMode } = left.record;
    if (!hasConversation) {
      // It stood for this window until the window said which conversation it has, so what a person did to it holds.
      if (left.ended.aborted) return;
      if (ownMode && isStricter(ownMode, next.mode)) this.sessions.update(next, { ownMode });
    }
    this.sessions.link(next, this.attachment.key);
    left.connections--;
    this.current = this.hold(next);
    // This comes last, because a transport closes when the session that its connection is in ends.
    if (!hasConversation && !hasCalled) this.sessions.end(left);
  }

  /** The window has gone, and with it each session that no other connection is attached to. */
  close(): void {
    this.current.connections--;
    for (const session of this.served) if (session.connections === 0) this.sessions.end(session);
    this.onClose();
  }

  private hold(session: LoadedSession): LoadedSession {
    for (const earlier of this.served) if (earlier.ended.aborted) this.served.delete(earlier);
    session.connections++;
    this.served.add(session);
    return session;
  }
}
