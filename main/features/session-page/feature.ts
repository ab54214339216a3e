import type { sessionPageMethods, SessionSummary } from '../../../shared/console/session-page';
import { clip } from '../../../shared/clip';
import type { Handlers } from '../../core/console/handlers';
import type { Feature } from '../../core/features';
import { maskAll } from '../../core/secrets/redactor';
import { nameOf } from '../../core/sessions/session';
import type { SessionRecord } from '../../storage/session-store';
import type { Needs } from '../services';
import { searchSessions } from './search';

const LONGEST_TITLE = 160;
const MOST_TURNS_SHOWN = 5000;

/** What a session was asked and what it did. Its changes come from history. */
export function startSessionPage(
  needs: Needs<'reader' | 'sessions' | 'sessionStore' | 'turnStore' | 'trail' | 'redactor' | 'log'>,
): Feature {
  const { reader, sessions, sessionStore, turnStore, trail, redactor, log } = needs;
  /** G7: Reins may have learnt of a secret since the prompt that holds it was stored. */
  const masked = <T>(shown: T) => maskAll(shown, redactor.maskFor());

  trail.events.on('appended', (_, event) => {
    try {
      if (event.type === 'audit.pruned') turnStore.eraseWords(Date.parse(String(event.before)));
    } catch (error) {
      log.explain(error, 'erasing old prompts');
    }
  });

  async function summariesOf(records: SessionRecord[]): Promise<SessionSummary[]> {
    const tallies = await reader.thread.use((work) => work.sessionTallies(records.map(({ id }) => id)));
    return records.map((stored, index) => {
      // The store hears of an open session's activity only once a minute.
      const record = sessions.isOpen(stored.id) ? sessions.get(stored.id).record : stored;
      const { id, workspace, state, waiting, model, turn = 0, startedAt, lastActiveAt } = record;
      const { actions = 0, denied = 0 } = tallies[index] ?? {};
      const prompt = masked(turnStore.get(id, 1)?.prompt);
      return {
        ...{ id, workspace, state, model, startedAt, lastActiveAt },
        actions,
        denied,
        name: nameOf(record),
        waiting: state === 'open' ? waiting : undefined,
        title: prompt && clip(prompt.replace(/\s+/g, ' '), LONGEST_TITLE),
        turns: turn,
      };
    });
  }

  const methods: Handlers<typeof sessionPageMethods> = {
    async findSessions({ text, limit }) {
      const found = text
        ? await searchSessions(needs, text)
        : sessionStore.recent(limit + 1).map((record) => ({ record, match: undefined }));
      const summaries = await summariesOf(found.slice(0, limit).map(({ record }) => record));
      return {
        sessions: summaries.map((summary, index) => ({ ...summary, match: found[index]?.match })),
        more: found.length > limit,
      };
    },
    async session({ id }) {
      const record = sessionStore.get(id);
      return (record && (await summariesOf([record]))[0]) ?? null;
    },
    sessionTurns({ id }) {
      const record = sessionStore.get(id);
      return masked(turnStore.from(id, (record?.turn ?? 0) - MOST_TURNS_SHOWN + 1, MOST_TURNS_SHOWN));
    },
    sessionActions: ({ id, after }) => reader.thread.use((work) => work.sessionActions(id, after)),
  };
  return { methods };
}
