import { useState } from 'react';
import type { GatewayView } from '../../shared/console/pages';
import { call } from '../console/transport';
import { useQuery } from '../console/use-query';
import { Button } from '../ui/button';
import { ConfirmButton } from '../ui/confirm-button';
import { CopyField } from '../ui/copy-field';
import { Fact, Facts } from '../ui/facts';
import { Failure, Notice } from '../ui/notice';
import { SafeText } from '../ui/safe-text';
import { Section } from '../ui/screen';
import { TenantsDialog } from './tenants-dialog';

export function Gateway() {
  const gateway = useQuery('gateway', {});
  return (
    <Section
      title="Gateway"
      description="Where web pages connect. Only an app with its own back end needs a tenant."
    >
      <Failure of={gateway} />
      {gateway.data && <GatewayDetails gateway={gateway.data} />}
    </Section>
  );
}

function GatewayDetails({ gateway }: { gateway: GatewayView }) {
  const { baseUrl, tenants, hasAdminToken, fromCommandLine } = gateway;
  const [editing, setEditing] = useState(false);
  return (
    <>
      <Facts>
        <Fact label="Gateway URL">
          <CopyField label="Gateway URL" value={baseUrl} />
        </Fact>
        <Fact label="Tenants">
          {tenants.length === 0 ? (
            'None.'
          ) : (
            <ul className="tenants">
              {tenants.map(({ id, displayName, origins }) => (
                <li key={id}>
                  <SafeText text={displayName} />{' '}
                  <code className="muted">
                    <SafeText text={id} />
                  </code>
                  <p className="muted">
                    <SafeText text={origins.join(', ')} />
                  </p>
                </li>
              ))}
            </ul>
          )}
        </Fact>
        <Fact label="Admin token">{hasAdminToken ? 'Set. It is never shown.' : 'Not set.'}</Fact>
      </Facts>
      {fromCommandLine ? (
        <Notice tone="neutral">
          These come from <code>--gateway-config</code> and <code>SURFACE_ADMIN_TOKEN</code>. Start Reins
          without that option to change them here.
        </Notice>
      ) : (
        <div className="cluster end">
          {tenants.length > 0 && (
            <ConfirmButton
              label="Remove tenants"
              question="Remove all tenants?"
              onConfirm={() => call('configureGateway', { tenants: null })}
            >
              Their pages can no longer connect to this gateway.
            </ConfirmButton>
          )}
          <Button onClick={() => setEditing(true)}>
            {tenants.length > 0 ? 'Replace tenants' : 'Add tenants'}
          </Button>
        </div>
      )}
      {editing && <TenantsDialog hasAdminToken={hasAdminToken} onClose={() => setEditing(false)} />}
    </>
  );
}
