// Claude Code's form of hooks, which other clients have adopted with their own tools.

import { z } from 'zod';
import { validate } from '../../../shared/intent';
import {
  builtInCall,
  type Dialect,
  exitCodeIn,
  type HookEvent,
  mcpCall,
  type Reply,
  type ToolTable,
} from './dialect';

const PHASES = new Map<string, HookEvent['phase']>([
  ['PreToolUse', 'before'],
  ['PermissionRequest', 'permission'],
  ['PostToolUse', 'after'],
  ['PostToolUseFailure', 'after'],
]);

const eventSchema = z.object({ hook_event_name: z.string() });
const payloadSchema = z.object({
  session_id: z.string(),
  cwd: z.string(),
  tool_name: z.string(),
  tool_input: z.record(z.string(), z.unknown()),
  tool_use_id: z.string().nullish(),
  tool_response: z.unknown().optional(),
  error: z.string().optional(),
});

export const readClaudeShaped =
  (tools: ToolTable): Dialect =>
  (payload, isOwnTool) => {
    const event = validate(eventSchema, payload, 'the hook').hook_event_name;
    const phase = PHASES.get(event);
    if (!phase) return undefined;
    const { session_id, cwd, tool_name, tool_input, tool_use_id, tool_response, error } = validate(
      payloadSchema,
      payload,
      event,
    );
    const [, server, tool] = /^mcp__(.+?)__(.+)$/.exec(tool_name) ?? [];
    const called =
      server && tool
        ? mcpCall(server, tool, tool_input, isOwnTool)
        : builtInCall(tools, tool_name, tool_input);
    const failure = event === 'PostToolUseFailure' ? (error ?? 'It failed.') : undefined;
    const report = { failure, output: tool_response, exitCode: exitCodeIn(failure ?? tool_response) };
    return { phase, sessionId: session_id, cwd, callId: tool_use_id ?? undefined, ...called, report };
  };

export const replyClaudeShaped: Reply = ({ answer, reason }, event) => {
  if (answer === 'none') return undefined;
  const hookSpecificOutput =
    event === 'PermissionRequest'
      ? {
          hookEventName: event,
          decision: { behavior: answer, ...(answer === 'deny' && { message: reason }) },
        }
      : { hookEventName: 'PreToolUse', permissionDecision: answer, permissionDecisionReason: reason };
  return { hookSpecificOutput };
};

/** A hook as it stands in the settings. Clients differ in the unit of `timeout`. */
export const hookGroup = (timeout: number) => (command: string) => ({
  hooks: [{ type: 'command', command, timeout }],
});
