import { ShieldAlert, ShieldCheck } from 'lucide-react';
import { useState } from 'react';
import { count } from '../../shared/count';
import { useQuery } from '../console/use-query';
import { Button } from '../ui/button';
import { CopyField } from '../ui/copy-field';
import { Dialog } from '../ui/dialog';
import { Fact, Facts } from '../ui/facts';
import { Failure } from '../ui/notice';
import { TrailAlertNotice } from './trail-alert';

/** What a hub has found in the chains that it was sent. */
export function TeamChainsButton() {
  const [showing, setShowing] = useState(false);
  const alerts = useQuery('trailAlerts', {});
  const standing = alerts.data?.filter(({ acknowledged }) => !acknowledged).length ?? 0;
  return (
    <>
      <Button
        icon={standing > 0 ? ShieldAlert : ShieldCheck}
        variant={standing > 0 ? 'danger' : 'plain'}
        onClick={() => setShowing(true)}
      >
        <span>{standing > 0 ? count(standing, 'alert') : 'Chains'}</span>
      </Button>
      {showing && (
        <Dialog title="The chains" onClose={() => setShowing(false)}>
          <p>The hub checks each device’s records as they arrive, and countersigns them.</p>
          <Stored />
          <Failure of={alerts} />
          {alerts.data?.length === 0 && (
            <p className="muted">No chain has had a fork, a gap or a rollback.</p>
          )}
          {alerts.data?.map((alert) => (
            <TrailAlertNotice key={alert.id} alert={alert} />
          ))}
        </Dialog>
      )}
    </>
  );
}

function Stored() {
  const state = useQuery('chainState', {});
  const { records = 0, storeBytes = 0, team } = state.data ?? {};
  if (!team) return <Failure of={state} />;
  return (
    <>
      <Facts>
        <Fact label="Stored">
          {count(records, 'record')} of {count(team.devices, 'device')} and the hub, in{' '}
          {Math.ceil(storeBytes / 2 ** 20).toLocaleString('en')} MiB
        </Fact>
        <Fact label="Team’s id">
          <CopyField label="Team’s id" value={team.id} />
        </Fact>
      </Facts>
      <p className="muted">Give the id to whoever checks your bundles, apart from the bundles themselves.</p>
    </>
  );
}
