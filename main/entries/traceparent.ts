import type { AgentRequest } from '../core/gate/request';

/** The trace that a W3C `traceparent` names. One that is not valid is ignored, as the standard says. */
export function parentIn(traceparent: unknown): AgentRequest['parent'] {
  const valid = /^(?!ff)[0-9a-f]{2}-(?!0{32})([0-9a-f]{32})-(?!0{16})([0-9a-f]{16})-[0-9a-f]{2}(-|$)/;
  const [, trace_id, id] = (typeof traceparent === 'string' && valid.exec(traceparent.trim())) || [];
  return trace_id && id ? { trace_id, id } : undefined;
}
