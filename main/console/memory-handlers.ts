import type { memoryMethods } from '../../shared/console/memory';
import type { Parts } from '../control-plane';
import type { Handlers } from './handlers';

export function memoryHandlers(_parts: Parts): Handlers<typeof memoryMethods> {
  return {};
}
