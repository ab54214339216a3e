import { SpanKind } from '@opentelemetry/api';
import type { Trace, TraceStatus } from '../../../shared/trace';

/** A refusal is not among them: that is the gate at work. */
export const FAILURES: TraceStatus[] = ['error', 'partial_success', 'interrupted'];

interface Conventions {
  name: string;
  kind: SpanKind;
  attributes: Record<string, string | undefined>;
}

/** A trace in the terms of OpenTelemetry's semantic conventions for MCP and for generative AI. */
export function conventionsOf(trace: Trace): Conventions {
  const { action, tool } = trace;
  if (trace.agent_id === undefined) return { name: action, kind: SpanKind.INTERNAL, attributes: {} };
  const common = {
    'gen_ai.agent.id': trace.agent_id,
    'gen_ai.agent.name': trace.agent,
    'gen_ai.conversation.id': trace.session_id,
    'gen_ai.request.model': trace.model,
    'error.type': FAILURES.includes(trace.status)
      ? trace.code === 'TOOL_FAILED'
        ? 'tool_error'
        : (trace.code ?? '_OTHER')
      : undefined,
  };
  const served = (method: string, target: string | undefined, attributes: Conventions['attributes']) => ({
    name: target === undefined ? method : `${method} ${target}`,
    kind: SpanKind.SERVER,
    attributes: { ...common, 'mcp.method.name': method, ...attributes },
  });
  const parameter = (name: string) => URL.parse(trace.intent)?.searchParams.get(name) ?? undefined;

  if (tool === undefined && action === 'mcp/resource/read')
    return served('resources/read', undefined, { 'mcp.resource.uri': parameter('uri') });
  if (tool === undefined && (action === 'mcp/prompt/get' || action === 'tool/skill/read')) {
    const prompt = parameter('prompt') ?? parameter('name');
    return served('prompts/get', prompt, { 'gen_ai.prompt.name': prompt });
  }
  const executed = { 'gen_ai.operation.name': 'execute_tool', 'gen_ai.tool.name': tool ?? action };
  if (tool !== undefined) return served('tools/call', tool, executed);
  return { name: `execute_tool ${action}`, kind: SpanKind.INTERNAL, attributes: { ...common, ...executed } };
}
