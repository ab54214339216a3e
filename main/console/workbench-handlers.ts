import type { workbenchMethods } from '../../shared/console/workbench';
import type { Parts } from '../control-plane';
import type { Handlers } from './handlers';

export function workbenchHandlers(_parts: Parts): Handlers<typeof workbenchMethods> {
  return {};
}
