import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import { SURFACE } from '../../../shared/surface/protocol';
import type { Result } from '../../../shared/trace';
import type { Call } from '../../core/gate/call';
import { toolResult } from './tool-result';

/** Reins' result with Pling's fields beside its own, and all of it as JSON in the text, where Pling's agents look. */
export async function plingResult(result: Result, requestId?: string, call?: Call): Promise<CallToolResult> {
  const joined = { ...(requestId !== undefined && (await stateOf(result, requestId, call))), ...result };
  return { ...toolResult(joined), content: [{ type: 'text', text: JSON.stringify(joined, null, 2) }] };
}

async function stateOf(result: Result, requestId: string, call: Call | undefined): Promise<object> {
  if (result.code === 'APPROVAL_NOT_FOUND') return { state: 'not_found', requestId };
  const { capability, input = {} }: Record<string, unknown> = (await call?.shownParams()) ?? {};
  if (result.status === 'running') return { state: 'waiting', requestId, capability };
  if (result.status !== 'pending_approval')
    return { state: 'done', requestId, capability, response: responseOf(result, requestId) };

  const kind = call?.trace.effect === 'destructive' ? 'danger' : call?.trace.effect;
  const approval = {
    description: call?.trace.trace.summary,
    args: input,
    kind,
    expiresAt: call?.trace.card?.expiresAt,
  };
  return { state: 'pending_approval', requestId, capability, approval };
}

/** Used where the page gave none. A person's no is a business failure in Pling, whoever the person is. */
function responseOf({ code, message }: Result, id: string): object {
  const envelope = { protocol: SURFACE, id };
  if (!code) return { ...envelope, ok: true, result: { result: { ok: true, warning: message } } };
  if (code !== 'REVIEWER_DENIED') return { ...envelope, ok: false, error: { code, message } };
  return { ...envelope, ok: true, result: { error: { code: 'PERMISSION_DENIED', message } } };
}
