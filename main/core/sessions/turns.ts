import type { Clock } from '../../../shared/clock';
import type { Notice } from '../../../shared/console/app';
import type { TurnView } from '../../../shared/console/session-page';
import { clip } from '../../../shared/clip';
import { isLarge } from '../../base/aside';
import type { Log } from '../../base/log';
import type { TurnStore } from '../../storage/turn-store';
import type { Redactor } from '../secrets/redactor';
import type { Preferences } from './preferences';
import type { LoadedSession } from './session';
import type { Sessions } from './sessions';

/** In characters. */
const LONGEST = { words: 20_000, notice: 200, model: 100 };

interface Services {
  store: TurnStore;
  sessions: Sessions;
  preferences: Preferences;
  redactor: Redactor;
  clock: Clock;
  log: Log;
  notify(notice: Notice): void;
}

/**
 * What a client tells of its conversation: the prompts, and when the agent stops or needs its user. None of it
 * bears on a verdict, so a failure to keep it is only logged.
 */
export class Turns {
  constructor(private readonly services: Services) {}

  /** As much of a text as could be kept, masked. The other methods mask what they are given in place, so it must be short. */
  async shortened({ workspace }: LoadedSession, text: string | undefined): Promise<string | undefined> {
    if (!text) return text;
    const mask = await this.services.redactor.maskWhenReady(workspace?.root);
    return isLarge(text) ? clip(await mask.all(text.trim()), LONGEST.words) : text;
  }

  /** The person sent a prompt. The session's traces carry the new turn's number from now on. */
  begin(session: LoadedSession, prompt?: string): void {
    const { store, sessions, clock } = this.services;
    this.attempt(session, () => {
      const { turn: last = 0, model } = session.record;
      const [turn, now] = [last + 1, clock.now()];
      store.save(session.id, { number: turn, startedAt: now, model, prompt: this.kept(session, prompt) });
      sessions.update(session, { turn, waiting: undefined, hasCalled: true, lastActiveAt: now });
    });
  }

  /** The agent has stopped, with `reply` as its last message. */
  finish(session: LoadedSession, reply?: string): void {
    const { sessions, clock } = this.services;
    this.attempt(session, () => {
      if (session.record.waiting?.for === 'prompt') return;
      const [now, kept] = [clock.now(), this.kept(session, reply)];
      const turn = this.amend(session, { endedAt: now, reply: kept });
      sessions.update(session, { waiting: { for: 'prompt' }, lastActiveAt: now });
      this.tell(session, 'has finished its turn', kept ?? turn?.prompt);
    });
  }

  /** The client is asking its user something. After a turn has finished, that is no news. */
  needsUser(session: LoadedSession, message?: string): void {
    this.attempt(session, () => {
      if (session.record.waiting) return;
      const shown = this.masked(session, message, LONGEST.notice);
      this.services.sessions.update(session, { waiting: { for: 'answer', message: shown } });
      this.tell(session, 'needs you', shown);
    });
  }

  noteModel(session: LoadedSession, name: string): void {
    if (name === session.record.model) return;
    this.attempt(session, () => {
      const model = this.masked(session, name, LONGEST.model);
      this.amend(session, { model });
      this.services.sessions.update(session, { model });
    });
  }

  /** The prompt that began a trace's turn, if it is kept. */
  promptOf(sessionId: string | undefined, turn: number | undefined): string | undefined {
    if (sessionId === undefined || turn === undefined) return undefined;
    return this.services.store.get(sessionId, turn)?.prompt;
  }

  private amend({ id, record }: LoadedSession, change: Partial<TurnView>): TurnView | undefined {
    const { store } = this.services;
    const turn = store.get(id, record.turn ?? 0);
    if (turn) store.save(id, { ...turn, ...change });
    return turn;
  }

  private tell({ id, name, workspace }: LoadedSession, what: string, words?: string): void {
    this.services.notify({
      title: `${name} ${what}`,
      body: words ? `“${clip(words.replace(/\s+/g, ' '), LONGEST.notice)}”` : (workspace?.root ?? ''),
      to: { screen: 'sessions', item: id },
    });
  }

  private kept(session: LoadedSession, words?: string): string | undefined {
    return this.services.preferences.settings.keepPrompts
      ? this.masked(session, words, LONGEST.words)
      : undefined;
  }

  /** It is masked before it is cut, so that no half of a secret is left. */
  private masked(
    { workspace }: LoadedSession,
    text: string | undefined,
    longest: number,
  ): string | undefined {
    return text?.trim()
      ? clip(this.services.redactor.maskFor(workspace?.root)(text.trim()), longest)
      : undefined;
  }

  /** A session that has ended is left as it is. */
  private attempt(session: LoadedSession, change: () => void): void {
    try {
      if (!session.ended.aborted) change();
    } catch (error) {
      this.services.log.explain(error, `keeping a turn of ${session.name}`);
    }
  }
}
