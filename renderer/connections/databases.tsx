import { useState } from 'react';
import type { DatabaseView } from '../../shared/console/connections';
import { call } from '../console/transport';
import { useQuery } from '../console/use-query';
import { Button } from '../ui/button';
import { Field, SelectField } from '../ui/field';
import { Failure, Notice } from '../ui/notice';
import { SafeText } from '../ui/safe-text';
import { Section } from '../ui/screen';
import { ConnectionRow } from './connection-row';
import { SaveDialog } from './save-dialog';
import { SecretField, SecretState } from './secret';

const ENGINES = { sqlite: 'SQLite', postgres: 'PostgreSQL' };

export function Databases({ databases }: { databases: DatabaseView[] }) {
  const [editing, setEditing] = useState<{ old?: DatabaseView }>();
  return (
    <Section
      title="Databases"
      description="SQLite files and PostgreSQL databases that agents can query by name. Reads run unasked, and writes ask."
      actions={<Button onClick={() => setEditing({})}>Add database</Button>}
    >
      {databases.length > 0 && (
        <div className="panel">
          {databases.map((one) => (
            <ConnectionRow
              key={one.name}
              name={one.name}
              loss="Agents can no longer query it. Its data stays."
              onReplace={() => setEditing({ old: one })}
              onRemove={() => call('removeDatabase', { name: one.name })}
            >
              <p>
                <code>
                  <SafeText text={one.location} />
                </code>
              </p>
              <p className="muted">
                {ENGINES[one.engine]}, for agents of <SafeText text={one.workspace ?? 'every workspace'} />.
              </p>
              {one.engine === 'postgres' && <SecretState noun="password" of={one} />}
              {one.privileged && (
                <Notice tone="warn">
                  This role is privileged: even a read can reach the server’s files or programs, so reads ask
                  too. Use a role with only the rights that agents should have.
                </Notice>
              )}
            </ConnectionRow>
          ))}
        </div>
      )}
      {editing && <DatabaseDialog old={editing.old} all={databases} onClose={() => setEditing(undefined)} />}
    </Section>
  );
}

interface DialogProps {
  old?: DatabaseView;
  all: DatabaseView[];
  onClose: () => void;
}

function DatabaseDialog({ old, all, onClose }: DialogProps) {
  const workspaces = useQuery('workspaces', {});
  const [name, setName] = useState(old?.name ?? '');
  const [location, setLocation] = useState(old?.location ?? '');
  const [password, setPassword] = useState('');
  const [root, setRoot] = useState(old?.workspace ?? '');
  const isPostgres = /^\s*postgres/i.test(location);
  const roots = new Set(['', root, ...(workspaces.data ?? []).map((one) => one.root)]);

  async function save() {
    const workspaceId = workspaces.data?.find((one) => one.root === root)?.id;
    // Saving with no id would open the database to every workspace.
    if (root && !workspaceId) throw new Error(`${root} is no longer trusted. Choose another workspace.`);
    await call('saveDatabase', {
      name,
      location,
      workspaceId,
      password: (isPostgres && password) || undefined,
    });
  }

  return (
    <SaveDialog
      title="Database"
      replaces={all.some((one) => one.name === name.trim().toLowerCase())}
      onSave={save}
      onClose={onClose}
    >
      <Field
        label="Name"
        required
        readOnly={Boolean(old)}
        value={name}
        onChange={({ target }) => setName(target.value)}
      />
      <Field
        label="Location"
        hint="The full path of a SQLite file, or postgres://user@host/database. It is tried before it is saved."
        required
        value={location}
        onChange={({ target }) => setLocation(target.value)}
      />
      {isPostgres && (
        <SecretField
          label="Password"
          hint={
            old?.hasSecret
              ? 'Leave it empty to keep the current one for the same location.'
              : 'It is never shown again.'
          }
          value={password}
          onChange={setPassword}
        />
      )}
      <SelectField
        label="For agents of"
        value={root}
        options={[...roots].map((value) => ({ value, label: value || 'Every workspace' }))}
        onChange={setRoot}
      />
      <Failure of={workspaces} />
    </SaveDialog>
  );
}
