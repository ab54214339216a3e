import { Folder } from 'lucide-react';
import { call } from '../console/transport';
import { useQuery } from '../console/use-query';
import { WorkspaceForm } from '../sessions/workspace-form';
import { ConfirmButton } from '../ui/confirm-button';
import { Failure } from '../ui/notice';
import { SafeText } from '../ui/safe-text';
import { Section } from '../ui/screen';

export function Workspaces() {
  const workspaces = useQuery('workspaces', {});
  return (
    <Section title="Trusted workspaces" description="The folders that agents can be admitted to.">
      <Failure of={workspaces} />
      <div className="panel">
        {workspaces.data?.map(({ id, root }) => (
          <div key={id} className="panel-row">
            <Folder />
            <code className="grow">
              <SafeText text={root} />
            </code>
            <ConfirmButton
              label="Forget"
              question="Forget this workspace?"
              onConfirm={() => call('forgetWorkspace', { id })}
            >
              The agents of <SafeText text={root} /> are revoked. Its files and traces stay.
            </ConfirmButton>
          </div>
        ))}
        <div className="panel-row">
          <div className="grow">
            <WorkspaceForm />
          </div>
        </div>
      </div>
    </Section>
  );
}
