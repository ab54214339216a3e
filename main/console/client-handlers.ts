import type { clientMethods } from '../../shared/console/clients';
import type { Parts } from '../control-plane';
import type { Handlers } from './handlers';

export function clientHandlers(_parts: Parts): Handlers<typeof clientMethods> {
  return {};
}
