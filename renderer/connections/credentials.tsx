import { useState } from 'react';
import type { CredentialView } from '../../shared/console/connections';
import { call } from '../console/transport';
import { Button } from '../ui/button';
import { Field } from '../ui/field';
import { SafeText } from '../ui/safe-text';
import { Section } from '../ui/screen';
import { ConnectionRow } from './connection-row';
import { SaveDialog } from './save-dialog';
import { SecretField, SecretState } from './secret';

export function Credentials({ credentials }: { credentials: CredentialView[] }) {
  const [editing, setEditing] = useState<{ old?: CredentialView }>();
  return (
    <Section
      title="HTTP credentials"
      description="Reins attaches each to requests for its own origin, so agents use a key without seeing it."
      actions={<Button onClick={() => setEditing({})}>Add credential</Button>}
    >
      {credentials.length > 0 && (
        <div className="panel">
          {credentials.map((one) => (
            <ConnectionRow
              key={one.name}
              name={one.name}
              loss="Its secret is deleted, and requests to its origin go without it."
              onReplace={() => setEditing({ old: one })}
              onRemove={() => call('removeCredential', { name: one.name })}
            >
              <p>
                <SafeText text={one.origin} />{' '}
                <code className="muted">
                  {one.header}: {one.scheme} …
                </code>
              </p>
              <SecretState noun="secret" of={one} />
            </ConnectionRow>
          ))}
        </div>
      )}
      {editing && (
        <CredentialDialog old={editing.old} all={credentials} onClose={() => setEditing(undefined)} />
      )}
    </Section>
  );
}

interface DialogProps {
  old?: CredentialView;
  all: CredentialView[];
  onClose: () => void;
}

function CredentialDialog({ old, all, onClose }: DialogProps) {
  const [name, setName] = useState(old?.name ?? '');
  const [origin, setOrigin] = useState(old?.origin ?? '');
  const [header, setHeader] = useState(old?.header ?? 'Authorization');
  const [scheme, setScheme] = useState(old?.scheme ?? 'Bearer');
  const [secret, setSecret] = useState('');
  return (
    <SaveDialog
      title="HTTP credential"
      replaces={all.some((one) => one.name === name.trim().toLowerCase())}
      onSave={() =>
        call('saveCredential', { name, origin, header, scheme, secret: secret.trim() || undefined })
      }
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
        label="Origin"
        hint="HTTPS or loopback."
        placeholder="https://api.example.com"
        required
        value={origin}
        onChange={({ target }) => setOrigin(target.value)}
      />
      <Field label="Header" required value={header} onChange={({ target }) => setHeader(target.value)} />
      <Field
        label="Scheme"
        hint="Put before the secret. It may be empty."
        value={scheme}
        onChange={({ target }) => setScheme(target.value)}
      />
      <SecretField
        label="Secret"
        hint={old?.hasSecret ? 'Leave it empty to keep the current one.' : 'It is never shown again.'}
        value={secret}
        onChange={setSecret}
      />
    </SaveDialog>
  );
}
