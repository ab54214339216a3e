import { ArrowRight } from 'lucide-react';
import type { Replay } from '../../shared/console/workbench';
import { count } from '../../shared/count';
import { Badge } from '../ui/badge';
import { Notice } from '../ui/notice';
import { SafeText } from '../ui/safe-text';
import { VerdictBadge } from '../ui/verdict-badge';
import { WindowNote } from './window-note';

export function ReplayResult({ window, changed, overruled, changes }: Replay) {
  const unlisted = changed - changes.reduce((sum, { times }) => sum + times, 0);
  return (
    <>
      <Notice tone={overruled > 0 ? 'warn' : 'accent'}>
        {changed === 0 ? 'No verdict would change.' : `${count(changed, 'verdict')} would change.`}
        {overruled > 0 && ` It would run ${count(overruled, 'action')} that a person denied.`}
      </Notice>
      {changes.length > 0 && (
        <ul className="panel rule-results" aria-label="Changed verdicts" tabIndex={0}>
          {changes.map(({ summary, agent, before, after, reviewers, denied, times }, index) => (
            <li key={index} className="panel-row">
              <span className="line">
                <VerdictBadge effect={before} />
                <ArrowRight role="img" aria-label="becomes" />
                <VerdictBadge effect={after} />
              </span>
              <span className="grow">
                <SafeText text={`${agent}: ${summary}`} />
              </span>
              {reviewers && <Badge tone="accent">{reviewers}</Badge>}
              {denied && <Badge tone="bad">was denied</Badge>}
              {times > 1 && <span className="muted">{count(times, 'time')}</span>}
            </li>
          ))}
          {unlisted > 0 && <li className="panel-row muted">And {unlisted} more.</li>}
        </ul>
      )}
      <WindowNote window={window} />
    </>
  );
}
