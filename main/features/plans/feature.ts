import type { Feature } from '../../core/features';
import type { Needs } from '../services';
import { type Draft, isPlanning, Plans } from './plans';

export function startPlans({
  state,
  sessions,
  modes,
  redactor,
}: Needs<'state' | 'sessions' | 'modes' | 'redactor'>): Feature {
  const drafts = state.collection<Draft>('plan');
  sessions.events.on('ended', (id) => drafts.forgetForThisRun(id));
  const plans = new Plans(drafts, modes, redactor);
  return {
    actions: {
      'tool/plan/read': { reins: plans.read },
      'tool/plan/write': { reins: plans.write },
      'tool/plan/exit': { reins: plans.exit },
    },
    offers: isPlanning,
    open() {
      for (const { id } of drafts.all()) if (!sessions.isOpen(id)) drafts.remove(id);
    },
  };
}
