import { ArrowRight, History } from 'lucide-react';
import { useState } from 'react';
import type { PolicyEdit, Replay } from '../../shared/console/workbench';
import { call } from '../console/transport';
import { useAction } from '../console/use-action';
import { Badge } from '../ui/badge';
import { Button } from '../ui/button';
import { count } from '../ui/format';
import { Failure, Notice } from '../ui/notice';
import { SafeText } from '../ui/safe-text';
import { VerdictBadge } from '../ui/verdict-badge';
import { WindowNote } from './window-note';

interface SaveEditProps {
  edit: PolicyEdit;
  label?: string;
  onSaved: () => void;
}

/** The foot of every editor. A replay or an error is shown only while the draft is the one that it was for. */
export function SaveEdit(props: SaveEditProps) {
  return <Attempt key={JSON.stringify(props.edit)} {...props} />;
}

function Attempt({ edit, label = 'Save', onSaved }: SaveEditProps) {
  const [outcome, setOutcome] = useState<Replay>();
  const replay = useAction(() => call('replayEdit', { edit }).then(setOutcome));
  const save = useAction(() => call('editPolicy', { edit }).then(onSaved));
  return (
    <>
      {outcome && <Outcome {...outcome} />}
      <Failure of={save.error ? save : replay} />
      <div className="cluster end">
        <Button icon={History} busy={replay.busy} onClick={() => replay.run()}>
          Replay on past traces
        </Button>
        <Button variant="primary" busy={save.busy} onClick={() => save.run()}>
          {label}
        </Button>
      </div>
    </>
  );
}

function Outcome({ window, changed, overruled, changes }: Replay) {
  const unlisted = changed - changes.reduce((sum, { times }) => sum + times, 0);
  return (
    <>
      <Notice tone={overruled > 0 ? 'warn' : 'accent'}>
        {changed === 0 ? 'No verdict would change.' : `${count(changed, 'verdict')} would change.`}
        {overruled > 0 && ` It would run ${count(overruled, 'action')} that a person denied.`}
      </Notice>
      {changes.length > 0 && (
        <ul className="panel rule-results" aria-label="Changed verdicts" tabIndex={0}>
          {changes.map(({ summary, agent, before, after, denied, times }, index) => (
            <li key={index} className="panel-row">
              <span className="line">
                <VerdictBadge effect={before} />
                <ArrowRight role="img" aria-label="becomes" />
                <VerdictBadge effect={after} />
              </span>
              <span className="grow">
                <SafeText text={`${agent}: ${summary}`} />
              </span>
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
