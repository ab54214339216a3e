import { useState } from 'react';
import type { ClientView } from '../../shared/console/clients';
import { call } from '../console/transport';
import { useAction } from '../console/use-action';
import { useQuery } from '../console/use-query';
import { Button } from '../ui/button';
import { Diff } from '../ui/diff';
import { Failure } from '../ui/notice';

export interface Choice {
  client: ClientView;
  connect: boolean;
}

interface Props extends Choice {
  workspaceId: string;
  onDone: (steps: string[]) => void;
  onBack: () => void;
}

/** G2: the preview changes only when the person asks for that, so what they saw is what they apply. */
export function ClientChange(props: Props) {
  const [hooks, setHooks] = useState(true);
  const [version, setVersion] = useState(0);
  return (
    <Preview
      key={version}
      {...props}
      hooks={hooks}
      setHooks={setHooks}
      refresh={() => setVersion(version + 1)}
    />
  );
}

interface PreviewProps extends Props {
  hooks: boolean;
  setHooks: (hooks: boolean) => void;
  refresh: () => void;
}

function Preview({ client, connect, workspaceId, onDone, onBack, hooks, setHooks, refresh }: PreviewProps) {
  const wanted = connect ? (hooks ? 'all' : 'mcp') : 'nothing';
  const change = { client: client.id, workspaceId, wanted } as const;
  const preview = useQuery('previewClientChange', change, { live: false });
  const shown = preview.error ? undefined : preview.data;
  const apply = useAction(async () => {
    if (!shown) return;
    await call('changeClient', { ...change, digest: shown.digest });
    onDone(shown.steps);
  });
  return (
    <>
      {connect && client.supportsHooks && (
        <div>
          <label className="line">
            <input type="checkbox" checked={hooks} onChange={({ target }) => setHooks(target.checked)} />
            Govern its built-in tools too
          </label>
          <p className="muted">
            Hooks put its shell and edits through Reins. They are refused while Reins is not running.
          </p>
        </div>
      )}
      <Failure of={preview} />
      {shown?.diffs.map((diff) => (
        <Diff key={diff.path} {...diff} />
      ))}
      {shown?.diffs.length === 0 && <p className="muted">Its settings need no change.</p>}
      <div className="client-decision">
        <Failure of={apply} />
        <div className="cluster end">
          <p className="muted grow">
            {connect ? 'This also admits it to the workspace.' : 'It stays admitted until you revoke it.'}
          </p>
          <Button onClick={refresh}>Refresh</Button>
          <Button autoFocus onClick={onBack}>
            Back
          </Button>
          <Button variant="primary" disabled={!shown} busy={apply.busy} onClick={() => apply.run()}>
            {connect ? 'Connect' : 'Disconnect'}
          </Button>
        </div>
      </div>
    </>
  );
}
