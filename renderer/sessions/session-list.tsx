import { type ReactNode, useState } from 'react';
import { countFiles } from '../../shared/changed-paths';
import { type FoundSession, MOST_SESSIONS_LISTED } from '../../shared/console/session-page';
import { count } from '../../shared/count';
import { ChangeTotals } from '../changes/file-changes';
import { mayCall } from '../console/store';
import { useQuery } from '../console/use-query';
import { SessionFacts, SessionState } from '../session-page/session-state';
import { Button } from '../ui/button';
import { Link } from '../ui/link';
import { Failure } from '../ui/notice';
import { SafeText } from '../ui/safe-text';
import { Section } from '../ui/screen';

const MATCHES = { commit: 'Commit', prompt: 'In a prompt', action: 'In an action' };

/** The latest sessions, live and ended, with what each was asked and what it changed. The `children` stand in for none. */
export function SessionList({ atFirst = 8, children }: { atFirst?: number; children?: ReactNode }) {
  const [text, setText] = useState('');
  const [limit, setLimit] = useState(atFirst);
  const query = useQuery('findSessions', { text, limit });
  // The last answer stays until the next arrives, so that what is below does not jump at each key.
  const [shown, setShown] = useState({ asked: '', found: query.data });
  // Busy sessions change places, which must not happen under the pointer.
  const [hovered, setHovered] = useState(false);
  const asked = `${limit} ${text}`;
  if (query.data && query.data !== shown.found && !(hovered && asked === shown.asked))
    setShown({ asked, found: query.data });
  const { found } = shown;
  const [everListed, setEverListed] = useState(false);
  if (!everListed && found?.sessions.length) setEverListed(true);
  if (!found || !everListed) return query.error ? <Failure of={query} /> : found && children;

  return (
    <Section
      title="Recent work"
      actions={
        <input
          className="session-search"
          type="search"
          aria-label="Search sessions"
          placeholder={`${mayCall('sessionTurns') ? 'Prompt' : 'Repository'}, file, command or commit`}
          maxLength={200}
          value={text}
          onChange={({ target }) => setText(target.value)}
        />
      }
    >
      <Failure of={query} />
      <ul
        className="panel session-list"
        aria-label="Recent sessions"
        onPointerEnter={() => setHovered(true)}
        onPointerLeave={() => setHovered(false)}
      >
        {found.sessions.map((session) => (
          <SessionEntry key={session.id} session={session} />
        ))}
        {found.sessions.length === 0 && <li className="panel-row muted">No session matches.</li>}
      </ul>
      {found.more &&
        (limit < MOST_SESSIONS_LISTED ? (
          <Button onClick={() => setLimit(Math.min(limit * 3, MOST_SESSIONS_LISTED))}>
            Show older sessions
          </Button>
        ) : (
          <p className="muted">Search to find older sessions.</p>
        ))}
    </Section>
  );
}

function SessionEntry({ session }: { session: FoundSession }) {
  const { id, name, title, state, match } = session;
  const changes = useQuery('changes', { session: id, diffs: 'none' }, { live: state === 'open' });
  const { files = [], commits = [] } = changes.data ?? {};
  return (
    <li>
      <Link
        className="panel-row"
        to={{ screen: 'sessions', item: id, part: match?.in === 'commit' ? 'commits' : undefined }}
      >
        <div className="grow">
          <h3 className="truncate">
            <SafeText text={title ?? name} prose />
          </h3>
          <SessionFacts session={session} />
          {match && (
            <p className="truncate">
              <span className="muted">{MATCHES[match.in]}:</span> <SafeText text={match.text} />
            </p>
          )}
        </div>
        {commits.length > 0 && <span className="muted">{count(commits.length, 'commit')}</span>}
        {countFiles(files) > 0 && <ChangeTotals files={files} />}
        <SessionState session={session} />
      </Link>
    </li>
  );
}
