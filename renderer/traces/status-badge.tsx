import {
  Ban,
  Check,
  CircleAlert,
  CircleDashed,
  CircleHelp,
  CircleSlash,
  Clock,
  LoaderCircle,
  type LucideIcon,
  Unplug,
} from 'lucide-react';
import type { TraceStatus } from '../../shared/trace';
import { Badge, type Tone } from '../ui/badge';

export const STATUS_LOOKS: Record<TraceStatus, { label: string; tone: Tone; icon: LucideIcon }> = {
  pending_approval: { label: 'Waiting', tone: 'warn', icon: Clock },
  running: { label: 'Running', tone: 'accent', icon: LoaderCircle },
  ok: { label: 'Done', tone: 'good', icon: Check },
  denied: { label: 'Denied', tone: 'bad', icon: Ban },
  error: { label: 'Failed', tone: 'bad', icon: CircleAlert },
  partial_success: { label: 'Partly done', tone: 'warn', icon: CircleDashed },
  cancelled: { label: 'Cancelled', tone: 'neutral', icon: CircleSlash },
  interrupted: { label: 'Interrupted', tone: 'warn', icon: Unplug },
  unknown: { label: 'Unknown', tone: 'neutral', icon: CircleHelp },
};

export function StatusBadge({ status }: { status: TraceStatus }) {
  const { label, ...look } = STATUS_LOOKS[status];
  return <Badge {...look}>{label}</Badge>;
}
