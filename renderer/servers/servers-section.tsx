import './servers.css';
import { useState } from 'react';
import { useQuery } from '../console/use-query';
import { Button } from '../ui/button';
import { Failure } from '../ui/notice';
import { Section } from '../ui/screen';
import { ImportDialog } from './import-dialog';
import { ServerDialog } from './server-dialog';
import { ServerPanel } from './server-panel';

export function ServersSection() {
  const servers = useQuery('servers', {});
  const [dialog, setDialog] = useState<'add' | 'import'>();
  const close = () => setDialog(undefined);
  return (
    <Section
      title="MCP servers"
      description="Agents get their tools through Reins, and each call asks unless a rule allows it."
      actions={
        <div className="cluster">
          <Button onClick={() => setDialog('import')}>Import servers</Button>
          <Button onClick={() => setDialog('add')}>Add server</Button>
        </div>
      }
    >
      <Failure of={servers} />
      {servers.data?.map((server) => (
        <ServerPanel key={server.name} server={server} />
      ))}
      {servers.data?.length === 0 && (
        <p className="panel panel-row muted">None yet. Import those that a client already has.</p>
      )}
      {dialog === 'add' && <ServerDialog onClose={close} />}
      {dialog === 'import' && <ImportDialog onClose={close} />}
    </Section>
  );
}
