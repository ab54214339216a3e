// How each client is answered. `reins hook` loads this on every tool call, so it imports nothing.

export const HOOK_CLIENTS = ['claude-code', 'codex', 'gemini', 'cursor'] as const;
export type HookClient = (typeof HOOK_CLIENTS)[number];

/** `none` is no opinion: the client's own rules and prompts apply. */
export interface HookAnswer {
  answer: 'allow' | 'deny' | 'none';
  reason: string;
}

/** The events that report on a call. Nothing can be refused by then. */
export const isAfterEvent = (event: string) =>
  /^(PostToolUse(Failure)?|AfterTool|postToolUse(Failure)?|after\w+)$/.test(event);

type Dialect = (answer: HookAnswer, event: string) => object | undefined;

const claude: Dialect = ({ answer, reason }, event) => {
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

const REPLIES: Record<HookClient, Dialect> = {
  'claude-code': claude,
  // Codex takes a bare allow before a tool for a failed hook. It is given when Codex asks for permission instead.
  codex: (answer, event) =>
    answer.answer === 'allow' && event !== 'PermissionRequest' ? undefined : claude(answer, event),
  gemini: ({ answer, reason }) => (answer === 'none' ? {} : { decision: answer, reason }),
  cursor: ({ answer, reason }) =>
    answer === 'none'
      ? {}
      : { permission: answer, ...(answer === 'deny' && { user_message: reason, agent_message: reason }) },
};

/** What to print. */
export function replyOf(client: HookClient, event: string, answer: HookAnswer): string {
  const reply = REPLIES[client](isAfterEvent(event) ? { answer: 'none', reason: '' } : answer, event);
  return reply ? `${JSON.stringify(reply)}\n` : '';
}
