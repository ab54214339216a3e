import { z } from 'zod';
import { validate } from '../../../shared/intent';
import { type Dialect, type HookEvent, type Input, intentOf, mcpIntent, type ToolTable } from './dialect';

const editOf = ({ old_string, new_string, replace_all }: Input) => ({
  old_text: old_string,
  new_text: new_string,
  replace_all,
});

const BOOKKEEPING =
  'TodoWrite TodoRead TaskCreate TaskUpdate TaskGet TaskList TaskOutput BashOutput ToolSearch AskUserQuestion EnterPlanMode ExitPlanMode';

const TOOLS: ToolTable = {
  Bash: ({ command }) => ['tool/exec/shell', { cmd: command }],
  Read: ({ file_path }) => ['tool/file/read', { path: file_path }],
  Write: ({ file_path, content }) => ['tool/file/write', { path: file_path, content }],
  Edit: (input) => ['tool/file/patch', { path: input.file_path, ...editOf(input) }],
  MultiEdit: ({ file_path, edits }) => [
    'tool/file/apply',
    {
      changes: [{ path: file_path, edits: validate(z.array(z.looseObject({})), edits, 'edits').map(editOf) }],
    },
  ],
  NotebookEdit: ({ notebook_path, ...cell }) => [
    'tool/file/patch',
    { path: notebook_path, old_text: '', new_text: JSON.stringify(cell, null, 2) },
  ],
  Glob: ({ path }) => ['tool/file/list', { path }],
  LS: ({ path }) => ['tool/file/list', { path }],
  Grep: ({ pattern, path, glob }) => ['tool/file/search', { pattern, path, glob }],
  WebFetch: ({ url }) => ['http/request', { url }],
  ...Object.fromEntries(BOOKKEEPING.split(' ').map((name) => [name, 'bookkeeping'])),
};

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

/** Codex's hooks have the same shape, with other tools. */
export const claudeShaped =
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
    const intent =
      server && tool
        ? mcpIntent(server, tool, tool_input, isOwnTool)
        : intentOf(tools, tool_name, tool_input);
    const failure = event === 'PostToolUseFailure' ? (error ?? 'It failed.') : undefined;
    const report = { failure, output: tool_response, exitCode: exitCodeIn(failure ?? tool_response) };
    return { phase, sessionId: session_id, cwd, callId: tool_use_id ?? undefined, intent, report };
  };

export const claudeCode = claudeShaped(TOOLS);

/** No client documents a field for it, so this reads the forms in which they are known to give it. */
export function exitCodeIn(response: unknown): number | undefined {
  const fields = z
    .object({ exit_code: z.int().optional(), exitCode: z.int().optional() })
    .safeParse(response).data;
  const written =
    typeof response === 'string'
      ? /^(?:Exit code|Process exited with code):? (\d+)$/im.exec(response)?.[1]
      : undefined;
  return fields?.exit_code ?? fields?.exitCode ?? (written === undefined ? undefined : Number(written));
}
