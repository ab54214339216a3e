import { Folder } from 'lucide-react';
import { useState } from 'react';
import type { Disconnected } from '../../shared/console/clients';
import type { TrustedWorkspace } from '../../shared/console/sessions';
import { call } from '../console/transport';
import { useQuery } from '../console/use-query';
import { WorkspaceForm } from '../sessions/workspace-form';
import { ConfirmButton } from '../ui/confirm-button';
import { Failure, Notice } from '../ui/notice';
import { SafeText } from '../ui/safe-text';
import { Section } from '../ui/screen';

const FATES = {
  missing: 'This folder is no longer there.',
  replaced:
    'Another folder has taken its place, such as a new clone. No agent can work in it until you trust it.',
};

type Forgotten = Disconnected & { root: string };

export function Workspaces() {
  const workspaces = useQuery('workspaces', {});
  const [forgotten, setForgotten] = useState<Forgotten>();
  return (
    <Section title="Trusted workspaces" description="The folders that agents can be admitted to.">
      <Failure of={workspaces} />
      <div className="panel">
        {workspaces.data?.map((workspace) => (
          <WorkspaceRow key={workspace.id} workspace={workspace} onForgotten={setForgotten} />
        ))}
        <div className="panel-row">
          <div className="grow">
            <WorkspaceForm onTrusted={() => setForgotten(undefined)} />
          </div>
        </div>
      </div>
      {forgotten && <Outcome {...forgotten} />}
    </Section>
  );
}

interface RowProps {
  workspace: TrustedWorkspace;
  onForgotten: (outcome: Forgotten) => void;
}

function WorkspaceRow({ workspace: { id, root, fate }, onForgotten }: RowProps) {
  return (
    <div className="panel-row" role="group" aria-label={root}>
      <Folder />
      <div className="grow">
        <code>
          <SafeText text={root} />
        </code>
        {fate && <p className="muted">{FATES[fate]}</p>}
      </div>
      {fate === 'replaced' && (
        <ConfirmButton
          label="Trust anew"
          question="Trust the new folder?"
          onConfirm={() => call('trustWorkspace', { root })}
        >
          The agents of the earlier folder at <SafeText text={root} /> are revoked, and must be admitted
          again. What its repository’s rules loosen must be accepted again too.
        </ConfirmButton>
      )}
      <ConfirmButton
        label="Forget"
        question="Forget this workspace?"
        onConfirm={async () => onForgotten({ root, ...(await call('forgetWorkspace', { id })) })}
      >
        The agents of <SafeText text={root} /> are revoked, and what you accepted of its repository’s rules is
        dropped. Reins is taken out of the clients that you connected there, so it no longer governs them. The
        project’s files, its traces and your own rules stay.
      </ConfirmButton>
    </div>
  );
}

function Outcome({ root, clients, problems }: Forgotten) {
  const removed =
    clients.length > 0 ? ` Reins was taken out of ${new Intl.ListFormat('en').format(clients)}.` : '';
  return (
    <Notice tone={problems.length > 0 ? 'warn' : 'good'}>
      <SafeText text={[`${root} is forgotten.${removed}`, ...problems].join('\n')} multiline />
    </Notice>
  );
}
