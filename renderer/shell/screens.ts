import { Activity, Bot, GitPullRequest, Inbox, Scale, Settings } from 'lucide-react';
import type { ComponentType } from 'react';
import type { Status } from '../../shared/console/app';
import { ApprovalsScreen } from '../approvals/approvals-screen';
import { RulesScreen } from '../rules/rules-screen';
import { SessionsScreen } from '../sessions/sessions-screen';
import { SettingsScreen } from '../settings/settings-screen';
import { TracesScreen } from '../traces/traces-screen';
import { lastOpenTrace } from '../traces/trail-view';
import { WorktreesScreen } from '../worktrees/worktrees-screen';
import type { ScreenLink } from './sidebar';

export const SCREENS: (ScreenLink & { View: ComponentType<{ status: Status }> })[] = [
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
