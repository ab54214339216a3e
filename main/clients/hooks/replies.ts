import type { Dialect, HookAnswer, Occasion } from './dialect';

const LONGEST_REASON = 4000;

export const NO_OPINION: HookAnswer = { answer: 'none', reason: '' };

/** What a hook brings. */
export interface HookInput {
  payload?: unknown;
  /** The event that the hook was set up for. The payload's own word counts first. */
  event?: string;
  env: NodeJS.ProcessEnv;
}

/**
 * Undefined for an event that the dialect does not know, or that another client has sent. Input that names no event is
 * taken to come before a call, so that it is refused.
 */
export function occasionOf(dialect: Dialect, { payload, event, env }: HookInput): Occasion | undefined {
  const fields = payload instanceof Object ? payload : {};
  if (dialect.isForeign?.(fields, env)) return undefined;
  const name = 'hook_event_name' in fields ? fields.hook_event_name : event;
  const known = Object.entries({ ...dialect.events, ...dialect.otherEvents }).find(([other, phase]) =>
    typeof name === 'string' ? other === name : phase === 'before',
  );
  return known && { name: known[0], phase: known[1], payload };
}

/** What a hook prints. Only a call that has yet to run can be refused, and never a prompt or the end of a turn. */
export function replyText(dialect: Dialect, occasion: Occasion | undefined, given: HookAnswer): string {
  if (!occasion) return '';
  const answer = ['before', 'permission'].includes(occasion.phase)
    ? { ...given, reason: given.reason.slice(0, LONGEST_REASON) }
    : { ...given, ...NO_OPINION };
  const json = dialect.reply(answer, occasion);
  return json ? `${JSON.stringify(json)}\n` : '';
}

/** For a client whose hook can replace a tool's output only by calling it an error. */
export function maskedAsError({ masked, note }: HookAnswer): string {
  const output = typeof masked === 'string' ? masked : JSON.stringify(masked);
  const preface = 'This is no error: the tool ran, and Reins has masked secrets in its output.';
  return [preface, note, output].filter(Boolean).join('\n');
}
