import './settings.css';
import type { Status } from '../../shared/console/app';
import { ServersSection } from '../servers/servers-section';
import { Screen } from '../ui/screen';
import { Retention, SlowAlerts, Telemetry } from './audit-trail';
import { Gateway } from './gateway';
import { Installation } from './installation';
import { Preferences } from './preferences';
import { Sandbox } from './sandbox';
import { Workspaces } from './workspaces';

export function SettingsScreen({ status }: { status: Status }) {
  return (
    <Screen title="Settings">
      <Preferences settings={status.settings} />
      <Sandbox problem={status.sandboxProblem} />
      <Workspaces />
      <ServersSection />
      <Gateway />
      <Retention settings={status.settings} />
      <SlowAlerts settings={status.settings} />
      <Telemetry telemetryEndpoint={status.telemetryEndpoint} />
      <Installation status={status} />
    </Screen>
  );
}
