import { z } from 'zod';
import type { ActionSpec } from '../../../shared/actions/spec';
import type { RuleDraft, Translation } from '../../../shared/console/workbench';
import { validate } from '../../../shared/intent';
import { parseJsonc } from '../../base/jsonc';
import { compilePattern } from '../../core/policy/patterns';
import { readRule } from '../../core/policy/reading';
import { ruleId } from '../../core/policy/rule';
import { readEntry } from './claude-entry';

const LONGEST_ENTRY = 1900;
const list = z.array(z.string()).max(3000).default([]);
const NO_PERMISSIONS = 'There is no "permissions" object in them.';
const settingsSchema = z.object(
  { permissions: z.looseObject({ deny: list, ask: list, allow: list }, NO_PERMISSIONS) },
  NO_PERMISSIONS,
);

interface Destination {
  actions: Readonly<Record<string, Pick<ActionSpec, 'where'>>>;
  /** The ids of the rules that are there already. */
  existing: ReadonlySet<string>;
  /** The project that the settings belong to. */
  workspace?: string;
}

/** Claude Code's permission lists as rules that allow no more than the lists did. */
export function translateClaudeSettings(
  text: string,
  { actions, existing, workspace }: Destination,
): Translation {
  const { deny, ask, allow, ...others } = validate(
    settingsSchema,
    parseJsonc(text, 'The settings'),
    'the settings',
  ).permissions;
  const known = (pattern: string) => Object.keys(actions).filter(compilePattern('action', pattern, false));
  const rules = new Map<string, RuleDraft>();
  const skipped: Translation['skipped'] = [];
  /** By action or tool, a restriction that was left behind. Without it, an allow would reach further than it did. */
  const lost = new Map<string, string>();

  function translate(entry: string, effect: RuleDraft['effect']): RuleDraft[] | string {
    const meaning = readEntry(entry, effect, workspace !== undefined);
    const reached = meaning.actions.flatMap(known);
    const subjects = meaning.tool ? [meaning.tool] : reached;
    const lose = (reason: string) => {
      if (effect !== 'allow') for (const subject of subjects) lost.set(subject, entry);
      return reason;
    };
    if ('reason' in meaning) return lose(meaning.reason);
    if (entry.length > LONGEST_ENTRY) return lose('It is too long for a rule.');

    const { where } = meaning;
    const fits = (action: string) =>
      Object.keys(where).every((field) => actions[action]?.where.includes(field));
    const usable = meaning.actions.filter((pattern) => known(pattern).some(fits));
    if (usable.length === 0) return lose(`Reins has no ${meaning.actions.join(' or ')} action to match it.`);
    // A restriction that matches nothing limits nothing, so no allow is left behind with it.
    const flaw = usable.map((action) => readRule({ effect, action, where }).flaw).find(Boolean);
    if (flaw) return flaw;
    const limit =
      effect === 'allow' && [...reached, ...subjects].map((subject) => lost.get(subject)).find(Boolean);
    if (limit) return `${limit} may limit it, and could not be carried over.`;
    return usable.map((action) => ({
      effect,
      action,
      where,
      workspace,
      why: `From Claude Code: ${entry.trim()}`,
    }));
  }

  for (const [effect, entries] of [
    ['deny', deny],
    ['ask', ask],
    ['allow', allow],
  ] as const) {
    for (const entry of entries) {
      const drafts = translate(entry, effect);
      const fresh = typeof drafts === 'string' ? [] : drafts.filter((draft) => !existing.has(ruleId(draft)));
      for (const draft of fresh) rules.set(ruleId(draft), draft);
      if (fresh.length === 0)
        skipped.push({
          list: effect,
          entry,
          reason: typeof drafts === 'string' ? drafts : 'You have this rule already.',
        });
    }
  }
  for (const [name, value] of Object.entries(others))
    skipped.push({
      list: name,
      entry: JSON.stringify(value),
      reason: 'It is not a rule. Modes and workspaces are set in Sessions.',
    });
  return { rules: [...rules.values()], skipped };
}
