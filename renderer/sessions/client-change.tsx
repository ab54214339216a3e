import { useState } from 'react';
import { type ClientView, describeShell } from '../../shared/console/clients';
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
  const [options, setOptions] = useState({ hooks: true, confined: props.client.shell?.byDefault ?? false });
  const [version, setVersion] = useState(0);
  return (
    <Preview
      key={version}
      {...props}
      options={options}
      setOptions={setOptions}
      refresh={() => setVersion(version + 1)}
    />
  );
}

interface Options {
  hooks: boolean;
  confined: boolean;
}

interface PreviewProps extends Props {
  options: Options;
  setOptions: (options: Options) => void;
  refresh: () => void;
}

function Preview({
  client,
  connect,
  workspaceId,
  onDone,
  onBack,
  options,
  setOptions,
  refresh,
}: PreviewProps) {
  const { hooks, confined } = options;
  const wanted = connect ? (hooks ? 'all' : 'mcp') : 'nothing';
  // A client that keeps its shell tool brings commands to Reins only if its hooks have announced them.
  const offered = connect && (hooks || !client.shell?.keepsItsTool) ? client.shell : undefined;
  const shell = offered && (confined ? 'reins' : 'own');
  const change = { client: client.id, workspaceId, wanted, shell } as const;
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
            <input
              type="checkbox"
              checked={hooks}
              onChange={({ target }) => setOptions({ confined, hooks: target.checked })}
            />
            Govern its built-in tools too
          </label>
          <p className="muted">
            Hooks put its shell and edits through Reins. They are refused while Reins is not running.
          </p>
        </div>
      )}
      {offered && (
        <div>
          <label className="line">
            <input
              type="checkbox"
              checked={confined}
              onChange={({ target }) => setOptions({ hooks, confined: target.checked })}
            />
            Run its commands in the sandbox
          </label>
          <p className="muted">{describeShell(client.title, offered.keepsItsTool)}</p>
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
