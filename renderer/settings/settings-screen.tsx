import './settings.css';
import type { Status } from '../../shared/console/app';
import { ConnectionSections } from '../connections/connection-sections';
import { goTo, useAddress } from '../console/navigation';
import { NotesSection } from '../memory/notes-section';
import { ServersSection } from '../servers/servers-section';
import { StartAtLogin } from '../sessions/start-at-login';
import { Screen } from '../ui/screen';
import { ViewTabs } from '../ui/view-tabs';
import { Retention, SlowAlerts, Telemetry } from './audit-trail';
import { Gateway } from './gateway';
import { Installation } from './installation';
import { Preferences } from './preferences';
import { Sandbox } from './sandbox';
import { Team } from './team';
import { Workspaces } from './workspaces';

const VIEWS = ['General', 'Connections', 'Team', 'Audit'] as const;

export function SettingsScreen({ status }: { status: Status }) {
  const view = useAddress(({ item }) => VIEWS.find((name) => name.toLowerCase() === item) ?? 'General');
  const setView = (name: string) => goTo({ screen: 'settings', item: name.toLowerCase() });
  return (
    <Screen title="Settings">
      <ViewTabs views={VIEWS} current={view} onChange={setView} />
      {view === 'General' && (
        <>
          <Preferences settings={status.settings} />
          <StartAtLogin />
          <Sandbox />
          <Workspaces />
          <NotesSection />
          <Installation status={status} />
        </>
      )}
      {view === 'Connections' && (
        <>
          <ServersSection />
          <ConnectionSections />
          <Gateway />
        </>
      )}
      {view === 'Team' && <Team />}
      {view === 'Audit' && (
        <>
          <Retention settings={status.settings} />
          <SlowAlerts settings={status.settings} />
          <Telemetry telemetryEndpoint={status.telemetryEndpoint} />
        </>
      )}
    </Screen>
  );
}
