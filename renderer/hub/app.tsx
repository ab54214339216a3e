import '../shell/shell.css';
import { Unplug } from 'lucide-react';
import type { HubStatus } from '../../shared/console/hub/people';
import { invitationIn } from '../../shared/team/invitation';
import { useAddress } from '../console/navigation';
import { mayCall, useConsole } from '../console/store';
import { useQuery } from '../console/use-query';
import { AlertBanner } from '../shell/alert-banner';
import { ScreenBoundary } from '../shell/screen-boundary';
import { Sidebar } from '../shell/sidebar';
import { Done } from '../ui/done';
import { EmptyState } from '../ui/empty-state';
import { Notice } from '../ui/notice';
import { JoinPage } from './devices/join-steps';
import { useLinkPage } from './entrance/link-page';
import { SignIn } from './entrance/sign-in';
import { useHub } from './hub-status';
import { HUB_SCREENS } from './screens';

export function HubApp() {
  const status = useHub((hub) => hub.status);
  const connection = useConsole((state) => state.connection);
  const invitation = useAddress(() => (invitationIn(location.href) ? location.href : undefined));
  const linkPage = useLinkPage();
  if (linkPage) return linkPage;
  if (invitation) return <JoinPage link={invitation} />;
  if (connection === 'signed-out') return <SignIn />;
  if (status) return <Shell key={status.me.role} hub={status} lost={connection === 'lost'} />;
  return (
    <main className="disconnected">
      {connection === 'lost' && (
        <EmptyState icon={Unplug} title="The hub is not answering">
          This page keeps trying.
        </EmptyState>
      )}
    </main>
  );
}

function Shell({ hub, lost }: { hub: HubStatus; lost: boolean }) {
  const asked = useAddress((address) => address.screen);
  const screens = HUB_SCREENS.filter(({ needs }) => mayCall(needs));
  const screen = screens.find(({ name }) => name === asked) ?? screens[0];
  const toAdmit = useQuery('invitations', {}).data?.filter(({ offer }) => offer).length;
  return (
    <div className="shell">
      <Sidebar screens={screens} current={screen?.name} counts={{ people: toAdmit }} />
      <main>
        <div className="banners">
          {lost && (
            <Notice tone="bad">
              The connection to the hub is lost, so this may be out of date. Trying again…
            </Notice>
          )}
          {hub.alerts.map((alert) => (
            <AlertBanner key={alert.id} {...alert} screens={screens} />
          ))}
        </div>
        <ScreenBoundary key={screen?.name}>{screen && <screen.View hub={hub} />}</ScreenBoundary>
      </main>
      <Done />
    </div>
  );
}
