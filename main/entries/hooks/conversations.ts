import { LRUCache } from 'lru-cache';
import type { HookEvent, Phase } from '../../clients/hooks/dialect';
import type { Features } from '../../core/features';
import type { LoadedSession, Session } from '../../core/sessions/session';
import type { Sessions } from '../../core/sessions/sessions';
import type { Turns } from '../../core/sessions/turns';
import type { AwaitedCommands } from './awaited-commands';
import type { ClientCalls } from './client-calls';

interface Services {
  sessions: Sessions;
  turns: Turns;
  features: Features;
  clientCalls: ClientCalls;
  awaited: AwaitedCommands;
}

/** Follows what hooks tell of a conversation between its calls, and keeps what its agent is yet to be told. */
export class Conversations {
  /** What was said before the client was admitted, by conversation. */
  private readonly early = new LRUCache<string, Pick<HookEvent, 'text' | 'model'>>({ max: 100 });
  private readonly notes = new WeakMap<Session, string[]>();

  constructor(private readonly services: Services) {}

  /** Its first prompt comes before the client is admitted, when there is no session to give it to. */
  hold(phase: Phase, { sessionId, text, model, subagent }: HookEvent): void {
    if (phase === 'prompt' && !subagent) this.early.set(sessionId, { text, model });
    if (phase === 'model') this.early.set(sessionId, { ...this.early.get(sessionId), model });
  }

  async follow(client: string, session: LoadedSession, phase: Phase, event: HookEvent): Promise<void> {
    const { turns, sessions, clientCalls, awaited } = this.services;
    const { sessionId, subagent, asksUser } = event;
    const early = this.early.get(sessionId);
    if (this.early.delete(sessionId)) turns.begin(session, await turns.shortened(session, early?.text));
    const text = await turns.shortened(session, event.text);

    const hasEnded = phase === 'turn-end' || phase === 'session-end';
    // G4: a prompt may be typed while the client is still asking its user about a command, so it gives up on none.
    if (hasEnded) {
      const isOver = (other?: string) => phase === 'session-end' || other === subagent?.id;
      awaited.giveUp(client, (command) => command.conversation === sessionId && isOver(command.subagent));
    }
    // A turn that the user interrupts has no end of its own, so the next prompt ends it.
    if (hasEnded || (phase === 'prompt' && !subagent)) await clientCalls.endTurn(session, subagent?.id);
    if (phase === 'waiting' || (asksUser && phase === 'before')) turns.needsUser(session, text);
    if (subagent) return;

    if (phase === 'prompt') turns.begin(session, text);
    const model = event.model ?? early?.model;
    if (model) turns.noteModel(session, model);
    if (phase === 'turn-end') turns.finish(session, text);
    if (phase === 'session-end') sessions.end(session);
  }

  keepNote(session: Session, note: string): void {
    this.notes.set(session, [...(this.notes.get(session) ?? []), note]);
  }

  /** Each note is given once. */
  takeNotes(session: Session): string | undefined {
    const notes = this.notes.get(session) ?? [];
    this.notes.delete(session);
    return [...notes, this.services.features.newsFor(session)].filter(Boolean).join('\n') || undefined;
  }
}
