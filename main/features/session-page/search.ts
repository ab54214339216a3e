import { clip } from '../../../shared/clip';
import { type FoundSession, MOST_SESSIONS_LISTED } from '../../../shared/console/session-page';
import type { Trace } from '../../../shared/trace';
import type { SessionRecord } from '../../storage/session-store';
import type { Needs } from '../services';

type Match = FoundSession['match'];

/** Only the latest actions that match lead to their sessions. */
const MOST_ACTIONS = 500;
const EXCERPT = { before: 40, length: 160 };

/** The sessions that hold this text, most recently active first. */
export async function searchSessions(
  { reader, sessionStore, turnStore, redactor }: Needs<'redactor' | 'reader' | 'sessionStore' | 'turnStore'>,
  text: string,
): Promise<{ record: SessionRecord; match: Match }[]> {
  const wanted = text.toLowerCase();
  const mask = redactor.maskFor();
  const { traces } = await reader.page(MOST_ACTIONS, undefined, { text });
  const inActions = traces.map((trace) => [trace.session_id, matchIn(trace, wanted)] as const);

  // A later entry replaces an earlier one, so each session keeps its most telling match.
  const matches = new Map<string | undefined, Match>([
    ...inActions.toReversed(),
    ...turnStore
      .withPrompt(text, MOST_SESSIONS_LISTED)
      .map(({ id, prompt }) => [id, { in: 'prompt', text: excerpt(mask(prompt), wanted) }] as const),
    ...sessionStore.named(text, MOST_SESSIONS_LISTED).map(({ id }) => [id, undefined] as const),
    ...inActions.filter(([, match]) => match.in === 'commit'),
  ]);
  return [...matches]
    .flatMap(([id, match]) => {
      const record = id && sessionStore.get(id);
      return record ? { record, match } : [];
    })
    .sort((a, b) => b.record.lastActiveAt - a.record.lastActiveAt);
}

function matchIn({ summary, effects }: Trace, wanted: string): NonNullable<Match> {
  const commit = effects?.commits?.find(({ hash }) => hash.startsWith(wanted));
  return commit
    ? { in: 'commit', text: `${commit.hash.slice(0, 7)} ${commit.subject}` }
    : { in: 'action', text: summary };
}

function excerpt(prompt: string, wanted: string): string {
  const start = Math.max(0, prompt.toLowerCase().indexOf(wanted) - EXCERPT.before);
  const rest = prompt.slice(start).toWellFormed().replace(/\s+/g, ' ');
  return `${start > 0 ? '…' : ''}${clip(rest, EXCERPT.length)}`;
}
