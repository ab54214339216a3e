import { Activity, Bot, CircleUser, Inbox, Laptop, Scale, Users, Webhook } from 'lucide-react';
import type { ComponentType } from 'react';
import type { MethodName } from '../../shared/console/contract';
import type { HubStatus } from '../../shared/console/hub/people';
import type { ScreenLink } from '../shell/sidebar';
import { TracesScreen } from '../traces/traces-screen';
import { lastOpenTrace } from '../traces/trail-view';
import { HubApprovals } from './approvals/hub-approvals';
import { DevicesScreen } from './devices/devices-screen';
import { NoticesScreen } from './notices/notices-screen';
import { AccountScreen } from './people/account-screen';
import { PeopleScreen } from './people/people-screen';
import { HubSessions } from './sessions/hub-sessions';
import { PolicyScreen } from './policy/policy-screen';

interface HubScreen extends ScreenLink {
  /** Only those who may call it are offered the screen. */
  needs: MethodName;
  View: ComponentType<{ hub: HubStatus }>;
}

/** A person starts on the first that is theirs. */
export const HUB_SCREENS: HubScreen[] = [
  { name: 'approvals', label: 'Approvals', icon: Inbox, needs: 'approvals', View: HubApprovals },
  {
    name: 'traces',
    label: 'Traces',
    icon: Activity,
    needs: 'traces',
    View: TracesScreen,
    lastItem: lastOpenTrace,
  },
  { name: 'sessions', label: 'Sessions', icon: Bot, needs: 'findSessions', View: HubSessions },
  { name: 'devices', label: 'Devices', icon: Laptop, needs: 'devices', View: DevicesScreen },
  { name: 'people', label: 'People', icon: Users, needs: 'roster', View: PeopleScreen },
  { name: 'rules', label: 'Policy', icon: Scale, needs: 'managedPolicy', View: PolicyScreen },
  { name: 'notices', label: 'Notices', icon: Webhook, needs: 'webhooks', View: NoticesScreen },
  { name: 'account', label: 'Account', icon: CircleUser, needs: 'hubStatus', View: AccountScreen },
];
