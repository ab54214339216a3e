import type { Verdict } from '../../shared/trace';
import { sha256 } from '../store/digest';

export interface RuleBody {
  effect: Verdict['effect'];
  /** An action's name, with `*` for any text. */
  action: string;
  where: Record<string, string>;
  agent?: string;
  why?: string;
}

export interface Rule extends RuleBody {
  /** Comes from what the rule does, so it survives being moved or explained differently. */
  id: string;
  /** The file's name as a verdict cites it. */
  source: string;
  line: number;
}

export function ruleId({ effect, action, where, agent }: RuleBody): string {
  return sha256(JSON.stringify([effect, action, Object.entries(where).sort(), agent])).slice(0, 12);
}

export function describeRule({ effect, action, where, agent }: RuleBody): string {
  const conditions = Object.entries(where).map(([field, pattern]) => `${field} is "${pattern}"`);
  if (agent) conditions.push(`the agent is ${agent}`);
  return `${effect} ${action}${conditions.length > 0 ? ` where ${conditions.join(' and ')}` : ''}`;
}

/** Everything that either list holds back, and only what both allow. */
export function strictestOf(before: Rule[], after: Rule[]): Rule[] {
  const had = new Set(before.map(({ id }) => id));
  const has = new Set(after.map(({ id }) => id));
  return [
    ...after.filter(({ id, effect }) => effect !== 'allow' || had.has(id)),
    ...before.filter(({ id, effect }) => effect !== 'allow' && !has.has(id)),
  ];
}
