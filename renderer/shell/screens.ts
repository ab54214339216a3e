import { Activity, Bot, GitPullRequest, Inbox, type LucideIcon, Scale, Settings } from 'lucide-react';
import type { ComponentType } from 'react';
import type { Status } from '../../shared/console/app';
import { ApprovalsScreen } from '../approvals/approvals-screen';
import type { ScreenName } from '../console/store';
import { RulesScreen } from '../rules/rules-screen';
import { SessionsScreen } from '../sessions/sessions-screen';
import { SettingsScreen } from '../settings/settings-screen';
import { TracesScreen } from '../traces/traces-screen';
import { WorktreesScreen } from '../worktrees/worktrees-screen';

interface ScreenEntry {
  name: ScreenName;
  label: string;
  icon: LucideIcon;
  View: ComponentType<{ status: Status }>;
}

export const SCREENS: ScreenEntry[] = [
  { name: 'approvals', label: 'Approvals', icon: Inbox, View: ApprovalsScreen },
  { name: 'worktrees', label: 'Worktrees', icon: GitPullRequest, View: WorktreesScreen },
  { name: 'traces', label: 'Traces', icon: Activity, View: TracesScreen },
  { name: 'sessions', label: 'Sessions', icon: Bot, View: SessionsScreen },
  { name: 'rules', label: 'Rules', icon: Scale, View: RulesScreen },
  { name: 'settings', label: 'Settings', icon: Settings, View: SettingsScreen },
];
