import type { Feature } from '../../core/features';
import type { Session } from '../../core/sessions/session';
import type { Needs } from '../services';
import { Delegates } from './delegates';

export interface DelegatesFeature extends Feature {
  namesOf(session: Session): string[];
}

export function startDelegates({ scope, changes }: Needs<'scope' | 'changes'>): DelegatesFeature {
  const delegates = new Delegates(scope, changes.notifier('agents'));
  return {
    namesOf: (session) => delegates.namesOf(session),
    actions: {
      'tool/delegate/open': { reins: delegates.open },
      'tool/delegate/close': { reins: delegates.close },
    },
    places: delegates,
  };
}
