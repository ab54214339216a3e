import type { Mode } from '../../../shared/modes';
import type { Part } from '../../../shared/part';
import type { Verdict } from '../../../shared/trace';

/** What each mode does with a part that no rule speaks of. `dontAsk` then turns every ask into a denial. */
export const MODE_DEFAULTS: Record<Mode, Record<Part['kind'], Verdict['effect']>> = {
  manual: { read: 'allow', edit: 'ask', confined: 'ask', shell: 'ask', other: 'ask' },
  acceptEdits: { read: 'allow', edit: 'allow', confined: 'ask', shell: 'ask', other: 'ask' },
  auto: { read: 'allow', edit: 'allow', confined: 'allow', shell: 'ask', other: 'ask' },
  dontAsk: { read: 'allow', edit: 'ask', confined: 'ask', shell: 'ask', other: 'ask' },
  plan: { read: 'allow', edit: 'deny', confined: 'deny', shell: 'deny', other: 'deny' },
  bypassPermissions: { read: 'allow', edit: 'allow', confined: 'allow', shell: 'allow', other: 'allow' },
};

export const KIND_NAMES: Record<Part['kind'], string> = {
  read: 'reads',
  edit: 'file edits',
  confined: 'sandboxed commands',
  shell: 'commands',
  other: 'actions of this kind',
};

/** Planning and read-only agents may only read, and the latter not through a shell. No rule or grant widens that. */
export function withinLimits(
  { kind, action }: Pick<Part, 'kind' | 'action'>,
  { mode, readOnly }: { mode: Mode; readOnly?: boolean },
): boolean {
  if (readOnly) return kind === 'read' && action !== 'tool/exec/shell';
  return mode !== 'plan' || kind === 'read';
}
