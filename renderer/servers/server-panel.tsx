import { useState } from 'react';
import type { ServerView, ToolChange } from '../../shared/console/servers';
import { call } from '../console/transport';
import { useAction } from '../console/use-action';
import { Badge, type Tone } from '../ui/badge';
import { Button } from '../ui/button';
import { ConfirmButton } from '../ui/confirm-button';
import { Dialog } from '../ui/dialog';
import { Diff } from '../ui/diff';
import { FoldedText } from '../ui/folded';
import { Form } from '../ui/form';
import { Failure, Notice } from '../ui/notice';
import { SafeText } from '../ui/safe-text';
import { TimeoutField } from './fields';

const STATES: Record<ServerView['state'], [Tone, string]> = {
  idle: ['neutral', 'Starts when needed'],
  starting: ['accent', 'Starting'],
  running: ['good', 'Running'],
  failed: ['bad', 'Failed'],
};

export function ServerPanel({ server }: { server: ServerView }) {
  const { name, shown, state, problem, stderr, tools, changes, variables } = server;
  const [tone, label] = STATES[state];
  const restart = useAction(() => call('restartServer', { name }));
  /** Kept as it was when opened, so that nothing changes under the reader. */
  const [reviewed, review] = useState<ToolChange>();
  return (
    <article className="server stack" aria-label={name}>
      <div className="cluster">
        <h3>{name}</h3>
        <Badge tone={tone}>{label}</Badge>
        <span className="grow" />
        <Button busy={restart.busy} onClick={() => restart.run()}>
          {state === 'idle' ? 'Start' : 'Restart'}
        </Button>
        <ConfirmButton
          label="Remove"
          question={`Remove ${name}?`}
          onConfirm={() => call('removeServer', { name })}
        >
          It stops, agents lose its tools, and its secrets are deleted.
        </ConfirmButton>
      </div>
      <code className="server-launch muted">
        <SafeText text={shown} multiline />
      </code>
      <Failure of={{ error: restart.error ?? (problem && `${problem} The next call starts it again.`) }} />
      {changes.map((change) => (
        <Notice key={change.tool} tone="warn" action={<Button onClick={() => review(change)}>Review</Button>}>
          <code>
            <SafeText text={change.tool} />
          </code>{' '}
          was {change.diff.change}, and is withheld from agents.
        </Notice>
      ))}
      {variables.length > 0 && (
        <Notice tone="neutral">
          There is no keychain here, so its secrets last until Reins stops. Next time, start Reins with{' '}
          <code>{variables.join(', ')}</code> set.
        </Notice>
      )}
      <details>
        <summary>{tools.length === 1 ? '1 tool' : `${tools.length} tools`}</summary>
        <ul className="stack">
          {tools.map((tool) => (
            <li key={tool.name}>
              <code>
                <SafeText text={`${name}__${tool.name}`} />
              </code>
              <p className="muted">
                <SafeText text={tool.description ?? ''} multiline />
              </p>
            </li>
          ))}
        </ul>
      </details>
      <details>
        <summary>Timeout: {server.timeoutS} s</summary>
        <TimeoutForm server={server} />
      </details>
      {stderr && (
        <details>
          <summary>Its latest error output</summary>
          <div className="block">
            <FoldedText text={stderr} />
          </div>
        </details>
      )}
      {reviewed && <ChangeDialog name={name} change={reviewed} onClose={() => review(undefined)} />}
    </article>
  );
}

function TimeoutForm({ server: { name, timeoutS } }: { server: ServerView }) {
  const [seconds, setSeconds] = useState(String(timeoutS));
  const save = useAction(() => call('setServerTimeout', { name, timeoutS: Number(seconds) }));
  return (
    <Form onSubmit={save.run}>
      <TimeoutField value={seconds} onChange={setSeconds} />
      <Failure of={save} />
      <div className="cluster end">
        <Button type="submit" busy={save.busy}>
          Save timeout
        </Button>
      </div>
    </Form>
  );
}

function ChangeDialog({ name, change, onClose }: { name: string; change: ToolChange; onClose: () => void }) {
  const { tool, digest, diff } = change;
  const accept = useAction(() => call('acceptServerTool', { name, tool, digest }).then(onClose));
  return (
    <Dialog title={`A tool of ${name} changed`} onClose={onClose}>
      <p>
        Agents read this definition and may follow what it says. Accept it only if you expected the change.
      </p>
      <Diff {...diff} />
      <Failure of={accept} />
      <div className="cluster end">
        <Button onClick={onClose}>Keep withheld</Button>
        <Button variant="primary" busy={accept.busy} onClick={() => accept.run()}>
          Accept change
        </Button>
      </div>
    </Dialog>
  );
}
