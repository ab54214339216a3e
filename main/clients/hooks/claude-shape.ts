// Claude Code's form of hooks, which other clients have adopted with their own tools.

import { z } from 'zod';
import { validate } from '../../../shared/intent';
import { TIMEOUT_S } from '../descriptor';
import { HOOK_SERVER_NAME } from '../server-names';
import type { HookAnswer, HookEvent, Occasion, Phase, Surroundings } from './dialect';
import { builtInCall, fromJsonText, inputSchema, mcpCall, textIn, type ToolTable } from './tools';

const text = z.unknown().transform(textIn).optional();

const commonSchema = z.object({
  session_id: z.string(),
  cwd: z.string(),
  model: text,
  agent_id: text,
  agent_type: text,
  permission_mode: text,
  prompt: text,
  message: text,
  last_assistant_message: text,
});

const toolSchema = z.object({
  tool_name: z.string(),
  tool_input: z.preprocess(fromJsonText, inputSchema),
  tool_use_id: text,
  tool_response: z.unknown().optional(),
  error: text,
});

/** What every event says of its conversation. */
export function readConversation({ name, payload }: Occasion): HookEvent {
  const given = validate(commonSchema, payload, name);
  const { agent_id: id, agent_type = 'subagent' } = given;
  return {
    sessionId: given.session_id,
    cwd: given.cwd,
    model: given.model,
    subagent: id === undefined ? undefined : { id, name: agent_type },
    planning: given.permission_mode === 'plan',
    text: given.prompt ?? given.message ?? given.last_assistant_message,
  };
}

export function readToolCall(
  tools: ToolTable,
  { name, payload }: Occasion,
  { isOwnTool }: Surroundings,
): Omit<HookEvent, 'sessionId' | 'cwd'> {
  const { tool_name, tool_input, tool_use_id, tool_response, error } = validate(toolSchema, payload, name);
  const [, server, tool] = /^mcp__(.+?)__(.+)$/.exec(tool_name) ?? [];
  return {
    callId: tool_use_id,
    ...(server && tool
      ? mcpCall(server, tool, tool_input, isOwnTool)
      : { ...builtInCall(tools, tool_name, tool_input), description: textIn(tool_input.description) }),
    report: {
      output: tool_response,
      failure: name === 'PostToolUseFailure' ? (error ?? 'It failed.') : undefined,
    },
  };
}

export function replyClaudeShaped(
  { answer, reason, note, masked }: HookAnswer,
  { name, phase }: Occasion,
): object | undefined {
  const decided = answer !== 'none';
  const fields =
    phase === 'permission'
      ? {
          decision: decided
            ? { behavior: answer, message: answer === 'deny' ? reason : undefined }
            : undefined,
        }
      : {
          ...(decided && { permissionDecision: answer, permissionDecisionReason: reason }),
          additionalContext: note,
          updatedToolOutput: masked,
        };
  return Object.values(fields).some((value) => value !== undefined)
    ? { hookSpecificOutput: { hookEventName: name, ...fields } }
    : undefined;
}

/** A hook that is a process. Clients differ in the unit of `timeout`. */
export const commandHook = (command: string, timeout: number) => ({
  hooks: [{ type: 'command', command, timeout }],
});

/** A hook that calls the hook server with these fields of its payload. If the server fails, no call goes ahead. */
export const servedHook = (phase: Phase | undefined, fields: string) => ({
  hooks: [
    {
      type: 'mcp_tool',
      server: HOOK_SERVER_NAME,
      tool: 'hook',
      timeout: TIMEOUT_S,
      ...((phase === 'before' || phase === 'permission') && { onFailure: 'block' }),
      input: Object.fromEntries(
        `hook_event_name session_id cwd ${fields}`
          .trim()
          .split(' ')
          .map((field) => [field, `\${${field}}`]),
      ),
    },
  ],
});
