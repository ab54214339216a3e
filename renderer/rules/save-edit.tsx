import { History } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { PolicyEdit, Replay } from '../../shared/console/workbench';
import { call } from '../console/transport';
import { useAction } from '../console/use-action';
import { Button } from '../ui/button';
import { Form } from '../ui/form';
import { Failure, Notice } from '../ui/notice';
import { ReplayResult } from './replay-result';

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
      {shown?.outcome && <ReplayResult {...shown.outcome} />}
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
