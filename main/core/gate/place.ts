import type { ActionName } from '../../../shared/actions';
import type { Part } from '../../../shared/part';
import type { PolicyContext } from '../policy/decide';
import type { Session } from '../sessions/session';
import type { Workspace } from '../sessions/workspaces';

/** Somewhere narrower than its session, which a call names with `within`. */
export interface Place {
  name: string;
  /** Its own, if it is another folder. */
  workspace?: Workspace;
  /** How it is judged differently. The rules stay the session's own, so nothing written there can change them. */
  policy: Partial<Pick<PolicyContext, 'mode' | 'readOnly' | 'unasked'>>;
  /** G6: throws if this reaches beyond it. */
  assertCovers?(action: ActionName, parts: Part[]): void;
  /** Aborts when it is gone. */
  lapses: AbortSignal;
}

export interface Places {
  /** A handle is no secret: it means something only to the session or agent that opened it. */
  enter(session: Session, handle: string): Place | undefined;
}
