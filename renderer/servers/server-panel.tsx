import { useState } from 'react';
import type { ServerView, ToolChange } from '../../shared/console/servers';
import { count } from '../../shared/count';
import { call } from '../console/transport';
import { useAction } from '../console/use-action';
import { Badge, type Tone } from '../ui/badge';
import { Button } from '../ui/button';
import { ConfirmButton } from '../ui/confirm-button';
import { Dialog } from '../ui/dialog';
import { Diff } from '../ui/diff';
import { FoldedText } from '../ui/folded';
import { Failure, Notice } from '../ui/notice';
import { SafeText } from '../ui/safe-text';
import { ServerDialog } from './server-dialog';
import { SignInNotice } from './sign-in-notice';

const STATES: Record<ServerView['state'], [Tone, string]> = {
  idle: ['neutral', 'Starts when needed'],
  starting: ['accent', 'Starting'],
  running: ['good', 'Running'],
  failed: ['bad', 'Failed'],
};

export function ServerPanel({ server }: { server: ServerView }) {
  const {
    name,
    shown,
    state,
    problem,
    stderr,
    tools,
    changes,
    variables,
    signIn,
    unusable,
    prompts,
    resources,
  } = server;
  const [tone, label] = signIn === 'needed' ? (['warn', 'Needs sign-in'] as const) : STATES[state];
  const [editing, setEditing] = useState(false);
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
        <Button onClick={() => setEditing(true)}>Edit</Button>
        {signIn === 'done' && (
          <ConfirmButton
            label="Sign out"
            question={`Sign out of ${name}?`}
            onConfirm={() => call('signOutOfServer', { name })}
          >
            Its tokens are deleted, and its calls fail until you sign in again.
          </ConfirmButton>
        )}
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
      {signIn === 'needed' ? (
        <SignInNotice name={name} />
      ) : (
        <Failure of={{ error: restart.error ?? (problem && `${problem} The next call starts it again.`) }} />
      )}
      {unusable.map((tool, at) => (
        <Notice key={at} tone="neutral">
          <SafeText text={`${tool.name} is not offered. ${tool.problem}`} />
        </Notice>
      ))}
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
        <summary>
          {count(tools.length, 'tool')}
          {prompts > 0 && `, ${count(prompts, 'prompt')}`}
          {resources > 0 && `, ${count(resources, 'resource')}`}
        </summary>
        <ul className="stack">
          {tools.map((tool) => (
            <li key={tool.name}>
              <code>
                <SafeText text={tool.name} />
              </code>
              <p className="muted">
                <SafeText text={tool.description ?? ''} multiline />
              </p>
            </li>
          ))}
        </ul>
      </details>
      {stderr && (
        <details>
          <summary>Its latest error output</summary>
          <div className="block">
            <FoldedText text={stderr} />
          </div>
        </details>
      )}
      {editing && <ServerDialog editing={server.entry} onClose={() => setEditing(false)} />}
      {reviewed && <ChangeDialog name={name} change={reviewed} onClose={() => review(undefined)} />}
    </article>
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
