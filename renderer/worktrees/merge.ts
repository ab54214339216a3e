import { create } from 'zustand';
import type { WorktreeView } from '../../shared/console/worktrees';
import { call } from '../console/transport';
import { tellDone } from '../ui/done';

/** By handle, the revision whose changes were last on the screen. No other may be merged. */
export const useSeen = create<Partial<Record<string, string>>>(() => ({}));

export const markSeen = (handle: string, revision: string) => useSeen.setState({ [handle]: revision });

export async function merge(order: WorktreeView[], into?: string): Promise<void> {
  const worktrees = order.map(({ handle, revision = '' }) => ({ handle, revision }));
  const { branch, commit } = await call('mergeWorktrees', { worktrees, into });
  tellDone(`Merged ${order.map(({ name }) => name).join(', ')} into ${branch}, as ${commit.slice(0, 12)}.`);
}
