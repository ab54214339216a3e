import { ArrowRight, History } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { PolicyEdit, Replay } from '../../shared/console/workbench';
import { call } from '../console/transport';
import { useAction } from '../console/use-action';
import { Badge } from '../ui/badge';
import { Button } from '../ui/button';
import { Form } from '../ui/form';
import { count } from '../ui/format';
import { Failure, Notice } from '../ui/notice';
import { SafeText } from '../ui/safe-text';
import { VerdictBadge } from '../ui/verdict-badge';
import { WindowNote } from './window-note';

interface SaveEditProps {
  edit: PolicyEdit;
  label?: string;
  onSaved: () => void;
  /** The fields that make up the edit. */
  children?: ReactNode;
}

/** The form of every editor. A replay or an error is shown only while the draft is the one that it was for. */
export function SaveEdit({ edit, label = 'Save', onSaved, children }: SaveEditProps) {
  const draft = JSON.stringify(edit);
  const [last, setLast] = useState<{
    draft: string;
    step: 'replay' | 'save';
    outcome?: Replay;
    isOld?: true;
  }>();
  const replay = useAction(async () => {
    setLast({ draft, step: 'replay' });
    setLast({ draft, step: 'replay', outcome: await call('replayEdit', { edit }) });
  });
  const save = useAction(async () => {
    setLast({ draft, step: 'save' });
    const { changed } = await call('editPolicy', { edit });
    if (changed || edit.kind !== 'add') onSaved();
    else setLast({ draft, step: 'save', isOld: true });
  });
  const shown = last?.draft === draft ? last : undefined;
  return (
    <Form onSubmit={save.run}>
      {children}
      {shown?.outcome && <Outcome {...shown.outcome} />}
      {shown?.isOld && <Notice tone="neutral">Your file has this rule already, so nothing was added.</Notice>}
      {shown && <Failure of={shown.step === 'save' ? save : replay} />}
      <div className="cluster end">
        <Button icon={History} busy={replay.busy} onClick={() => replay.run()}>
          Replay on past traces
        </Button>
        <Button type="submit" variant="primary" busy={save.busy}>
          {label}
        </Button>
      </div>
    </Form>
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
