import type { ruleMethods } from '../../shared/console/rules';
import type { Parts } from '../control-plane';
import type { Handlers } from './handlers';

export function ruleHandlers({ policies }: Parts): Handlers<typeof ruleMethods> {
  return { policies: () => policies.views() };
}
