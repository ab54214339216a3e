import { FolderOpen } from 'lucide-react';
import { useState } from 'react';
import type { WorkspaceView } from '../../shared/console/sessions';
import { useConsole } from '../console/store';
import { call } from '../console/transport';
import { useAction } from '../console/use-action';
import { Button } from '../ui/button';
import { Field } from '../ui/field';
import { Form } from '../ui/form';
import { Failure, Notice } from '../ui/notice';
import { SafeText } from '../ui/safe-text';

export function WorkspaceForm({ onTrusted }: { onTrusted?: (workspace: WorkspaceView) => void }) {
  const hasPicker = useConsole((state) => state.status?.channel === 'desktop');
  const [root, setRoot] = useState('');
  const pick = useAction(async () => setRoot((await call('pickFolder', {})) ?? root));
  const [warning, setWarning] = useState<{ root: string; text: string }>();
  const trust = useAction(async (warned: boolean) => {
    const text = warned ? null : await call('folderWarning', { root });
    setWarning(text ? { root, text } : undefined);
    if (text) return;
    const workspace = await call('trustWorkspace', { root, warned });
    setRoot('');
    onTrusted?.(workspace);
  });
  return (
    <Form onSubmit={() => trust.run(false)}>
      <div className="cluster end">
        <Field
          label="Folder"
          placeholder="/path/to/project"
          required
          value={root}
          onChange={({ target }) => setRoot(target.value.trimStart())}
        />
        {hasPicker && (
          <Button icon={FolderOpen} onClick={() => pick.run()}>
            Browse…
          </Button>
        )}
        <Button type="submit" busy={trust.busy}>
          Trust this folder
        </Button>
      </div>
      {warning?.root === root && (
        <Notice tone="warn">
          <div className="stack">
            <SafeText text={warning.text} />
            <div className="cluster">
              <Button onClick={() => trust.run(true)}>Trust it anyway</Button>
            </div>
          </div>
        </Notice>
      )}
      <Failure of={pick} />
      <Failure of={trust} />
    </Form>
  );
}
