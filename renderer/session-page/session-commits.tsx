import { GitCommitHorizontal } from 'lucide-react';
import type { ChangeSet } from '../../shared/console/history';
import { EmptyState } from '../ui/empty-state';
import { Link } from '../ui/link';
import { SafeText } from '../ui/safe-text';
import { Scroller, Section } from '../ui/screen';

/** A ref's value is a hash, or the name of another ref. */
const brief = (value = 'none') =>
  /^[0-9a-f]{40,}$/.test(value) ? value.slice(0, 7) : value.replace(/^(ref: )?refs\/heads\//, '');

export function SessionCommits({ changes }: { changes: ChangeSet | null }) {
  const { commits = [], refs = [] } = changes ?? {};
  if (commits.length + refs.length === 0)
    return (
      <EmptyState icon={GitCommitHorizontal} title="No commits">
        The commits that this session makes are listed here. A search in Sessions finds them by their hash.
      </EmptyState>
    );
  return (
    <Scroller label="Commits">
      <div className="session-body stack">
        {commits.length > 0 && (
          <ol className="panel" aria-label="Commits, oldest first">
            {commits.map(({ hash, subject, trace }) => (
              <li key={hash} className="panel-row">
                <GitCommitHorizontal className="muted" />
                <span className="grow">
                  <Link to={{ screen: 'traces', item: trace }}>
                    <SafeText text={subject || 'No subject'} />
                  </Link>
                </span>
                <code className="hash muted">{hash}</code>
              </li>
            ))}
          </ol>
        )}
        {refs.length > 0 && (
          <Section title="Branches and other refs that it moved">
            <ul className="panel">
              {refs.map(({ repository, name, before, after }) => (
                <li key={`${repository} ${name}`} className="panel-row">
                  <code className="grow">
                    <SafeText
                      text={repository === '.git' ? brief(name) : `${brief(name)} in ${repository}`}
                    />
                  </code>
                  <code className="muted">
                    <SafeText text={`${brief(before)} → ${brief(after)}`} />
                  </code>
                </li>
              ))}
            </ul>
          </Section>
        )}
      </div>
    </Scroller>
  );
}
