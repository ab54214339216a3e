import { Activity, Bot, GitPullRequest, Inbox, type LucideIcon, Scale, Settings } from 'lucide-react';
import type { ComponentType } from 'react';
import type { ScreenName } from '../../shared/console/address';
import type { Status } from '../../shared/console/app';
import { ApprovalsScreen } from '../approvals/approvals-screen';
import { RulesScreen } from '../rules/rules-screen';
import { SessionsScreen } from '../sessions/sessions-screen';
import { SettingsScreen } from '../settings/settings-screen';
import { TracesScreen } from '../traces/traces-screen';
import { lastOpenTrace } from '../traces/trail-view';
import { WorktreesScreen } from '../worktrees/worktrees-screen';

interface ScreenEntry {
  name: ScreenName;
  label: string;
  /** What a link calls one of its items. */
  itemLabel?: string;
  icon: LucideIcon;
  View: ComponentType<{ status: Status }>;
  /** The item to open again when the person comes back through the sidebar. */
  lastItem?: () => string | undefined;
}

export const SCREENS: ScreenEntry[] = [
  { name: 'approvals', label: 'Approvals', icon: Inbox, View: ApprovalsScreen },
  { name: 'worktrees', label: 'Worktrees', icon: GitPullRequest, View: WorktreesScreen },
  {
    name: 'traces',
    label: 'Traces',
    itemLabel: 'the trace',
    icon: Activity,
    View: TracesScreen,
    lastItem: lastOpenTrace,
  },
  { name: 'sessions', label: 'Sessions', itemLabel: 'the session', icon: Bot, View: SessionsScreen },
  { name: 'rules', label: 'Rules', icon: Scale, View: RulesScreen },
  { name: 'settings', label: 'Settings', icon: Settings, View: SettingsScreen },
];
