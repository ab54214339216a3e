import { useId, useState } from 'react';
import { call } from '../console/transport';
import { useAction } from '../console/use-action';
import { Dialog } from '../ui/dialog';
import { Field } from '../ui/field';
import { Form, FormEnd } from '../ui/form';
import { Failure } from '../ui/notice';

const MAX_FILE_BYTES = 1_000_000;
const EXAMPLE = '{ "tenants": [{ "id": "todo", "origins": ["https://todo.example.com"] }] }';

/** The admin token lives in this component's state alone, and goes when it does (G7). */
export function TenantsDialog({ hasAdminToken, onClose }: { hasAdminToken: boolean; onClose: () => void }) {
  const id = useId();
  const [tenants, setTenants] = useState('');
  const [adminToken, setAdminToken] = useState('');
  const load = useAction(async (file: File) => {
    if (file.size > MAX_FILE_BYTES)
      throw new Error(`${file.name} is over 1 MB, too large for a tenants file.`);
    setTenants(await file.text());
  });
  const save = useAction(() =>
    call('configureGateway', { tenants, adminToken: adminToken.trim() || undefined }).then(onClose),
  );
  return (
    <Dialog title="Gateway tenants" onClose={onClose}>
      <Form onSubmit={save.run}>
        <Field
          label="Load Pling’s tenants file"
          type="file"
          accept=".json,application/json"
          onChange={({ target }) => target.files?.[0] && load.run(target.files[0])}
        />
        <Failure of={load} />
        <div className="field">
          <label htmlFor={id}>Or paste it</label>
          <textarea
            id={id}
            className="code"
            rows={8}
            required
            spellCheck={false}
            placeholder={EXAMPLE}
            value={tenants}
            onChange={({ target }) => setTenants(target.value)}
          />
        </div>
        <Field
          label="Admin token"
          hint={
            hasAdminToken
              ? 'Leave it empty to keep the current one.'
              : 'The secret with which a back end opens page sessions. It is never shown again.'
          }
          type="password"
          maxLength={1000}
          value={adminToken}
          onChange={({ target }) => setAdminToken(target.value)}
        />
        <FormEnd action={save} onCancel={onClose}>
          Save tenants
        </FormEnd>
      </Form>
    </Dialog>
  );
}
