import { CONTRACT, type MethodName, type Reply } from '../../../shared/console/contract';
import { toReinsError } from '../../../shared/errors';
import { validate } from '../../../shared/intent';
import type { Parts } from '../../control-plane';
import { appHandlers } from '../../features/app/feature';
import { approvalHandlers } from '../../features/approvals/feature';
import type { Changes } from './changes';
import { clientHandlers } from '../../features/connect/feature';
import { connectionHandlers } from '../../console/connection-handlers';
import type { Handlers } from './handlers';
import { memoryHandlers } from '../../features/memory/feature';
import { pageHandlers } from '../../features/pages/methods';
import { ruleHandlers } from '../../console/rule-handlers';
import { serverHandlers } from '../../features/servers/methods';
import { sessionHandlers } from '../../features/sessions/feature';
import { traceHandlers } from '../../features/audit/methods';
import { workHandlers } from '../../features/history/feature';
import { workbenchHandlers } from '../../features/rules/feature';
import { worktreeHandlers } from '../../features/worktrees/feature';

/** All that a person can do. IPC and the browser transport are its only callers, and no agent reaches either. */
export interface Console {
  call(method: MethodName, input: unknown): Promise<Reply>;
  subscribe: Changes['subscribe'];
}

export function createConsole(parts: Parts): Console {
  const handlers: Handlers = {
    ...appHandlers(parts),
    ...approvalHandlers(parts),
    ...clientHandlers(parts),
    ...connectionHandlers(parts),
    ...memoryHandlers(parts),
    ...pageHandlers(parts),
    ...ruleHandlers(parts),
    ...serverHandlers(parts),
    ...sessionHandlers(parts),
    ...traceHandlers(parts),
    ...workHandlers(parts),
    ...workbenchHandlers(parts),
    ...worktreeHandlers(parts),
  };
  return {
    subscribe: (listener) => parts.changes.subscribe(listener),
    async call(method, input) {
      try {
        // `Handlers` pairs each handler with its schema; indexing by a union loses that pairing.
        const handler = handlers[method] as (input: unknown) => unknown;
        return {
          ok: true,
          value: (await handler(validate(CONTRACT[method].input, input, 'this form'))) ?? null,
        };
      } catch (error) {
        const { code, message } = toReinsError(error);
        return { ok: false, code, message };
      }
    },
  };
}
