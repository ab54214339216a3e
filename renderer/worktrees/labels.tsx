import type { WorktreeView } from '../../shared/console/worktrees';
import { Badge, type Tone } from '../ui/badge';

const LOOKS: Record<WorktreeView['state'], { label: string; tone: Tone }> = {
  open: { label: 'In progress', tone: 'neutral' },
  sealed: { label: 'Sealed', tone: 'accent' },
  'sent back': { label: 'Sent back', tone: 'warn' },
  merged: { label: 'Merged', tone: 'good' },
  'merged by hand': { label: 'Merged by hand', tone: 'good' },
  discarded: { label: 'Discarded', tone: 'neutral' },
};

export function StateBadge({ state }: Pick<WorktreeView, 'state'>) {
  return <Badge tone={LOOKS[state].tone}>{LOOKS[state].label}</Badge>;
}

export function Revision({ id }: { id: string }) {
  return <code title={id}>{id.slice(0, 12)}</code>;
}

export const subjectOf = ({ message }: WorktreeView) => message?.split('\n', 1)[0];
