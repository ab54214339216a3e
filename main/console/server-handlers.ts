import type { serverMethods } from '../../shared/console/servers';
import type { Parts } from '../control-plane';
import type { Handlers } from './handlers';

export function serverHandlers(_parts: Parts): Handlers<typeof serverMethods> {
  return {};
}
