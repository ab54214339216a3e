import { FolderOpen } from 'lucide-react';
import { useState } from 'react';
import type { WorkspaceView } from '../../shared/console/sessions';
import { useConsole } from '../console/store';
import { call } from '../console/transport';
import { useAction } from '../console/use-action';
import { Button } from '../ui/button';
import { Field } from '../ui/field';
import { Form } from '../ui/form';
import { Failure } from '../ui/notice';

export function WorkspaceForm({ onTrusted }: { onTrusted?: (workspace: WorkspaceView) => void }) {
  const hasPicker = useConsole((state) => state.status?.channel === 'desktop');
  const [root, setRoot] = useState('');
  const pick = useAction(async () => setRoot((await call('pickFolder', {})) ?? root));
  const trust = useAction(async () => {
    const workspace = await call('trustWorkspace', { root });
    setRoot('');
    onTrusted?.(workspace);
  });
  return (
    <Form onSubmit={trust.run}>
      <div className="cluster end">
        <Field
          label="Folder"
          placeholder="/path/to/project"
          required
          value={root}
          onChange={({ target }) => setRoot(target.value)}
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
      <Failure of={pick} />
      <Failure of={trust} />
    </Form>
  );
}
