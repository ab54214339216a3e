import type { Session } from '../sessions/sessions';
import type { Workspace } from '../sessions/workspaces';

/** Somewhere narrower than its session that a call names with `within`: a delegate or a worktree. */
export interface Place {
  name: string;
  /** A worktree's own. */
  workspace?: Workspace;
  /** With `paths`, below the root, it can read nothing else. */
  delegate?: { paths?: string[] };
  /** Aborts when it is gone. */
  lapses: AbortSignal;
}

export interface Places {
  /** A handle is no secret: it means something only to the session or agent that opened it. */
  enter(session: Session, handle: string): Place | undefined;
}
