import type { traceMethods } from '../../shared/console/traces';
import type { Parts } from '../control-plane';
import type { Handlers } from './handlers';

export function traceHandlers({ reader }: Parts): Handlers<typeof traceMethods> {
  return {
    traces: ({ limit, before }) => reader.page(limit, before),
    trace: async ({ id }) => (await reader.find(id)) ?? null,
  };
}
