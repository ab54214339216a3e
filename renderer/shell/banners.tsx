import type { Status } from '../../shared/console/app';
import { useConsole } from '../console/store';
import { BypassWarning } from '../sessions/bypass-warning';
import { Notice } from '../ui/notice';
import { AlertBanner } from './alert-banner';
import { PauseBanner } from './pause-banner';
import { SCREENS } from './screens';

export function Banners({ status }: { status: Status }) {
  const lost = useConsole((state) => state.connection === 'lost');
  return (
    <div className="banners">
      {lost && (
        <Notice tone="bad">The connection to Reins is lost, so this may be out of date. Trying again…</Notice>
      )}
      {status.paused && <PauseBanner />}
      {status.modes.includes('bypassPermissions') && <BypassWarning />}
      {status.alerts.map((alert) => (
        <AlertBanner key={alert.id} {...alert} screens={SCREENS} />
      ))}
    </div>
  );
}
