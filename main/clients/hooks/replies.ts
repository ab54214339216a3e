import type { HookAnswer, Reply } from './dialect';

const LONGEST_REASON = 4000;

/** The events that report on a call, in any client's spelling, since some run each other's hooks. */
const AFTER_EVENT = /^(PostToolUse(Failure)?|AfterTool|postToolUse(Failure)?|after\w+)$/;

export const NO_OPINION: HookAnswer = { answer: 'none', reason: '' };

/** What `reins hook` prints in answer to a payload, which may be malformed. Once a call has run, nothing is refused. */
export function replyText(reply: Reply, payload: unknown, { answer, reason }: HookAnswer): string {
  const named = payload instanceof Object && 'hook_event_name' in payload && payload.hook_event_name;
  const event = typeof named === 'string' ? named : '';
  const json = reply(
    AFTER_EVENT.test(event) ? NO_OPINION : { answer, reason: reason.slice(0, LONGEST_REASON) },
    event,
  );
  return json ? `${JSON.stringify(json)}\n` : '';
}
