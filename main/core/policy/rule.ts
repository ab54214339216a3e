import type { RuleBody } from '../../../shared/rule-body';
import { describeRequirements } from '../../../shared/team/requirements';
import { sha256 } from '../../base/digest';

export type Rule = FileRule | GrantedRule;

export interface FileRule extends RuleBody {
  /** Comes from what the rule does, so it survives being moved or explained differently. */
  id: string;
  /** The file's name as a verdict cites it. */
  source: string;
  line: number;
}

/** An allow that a person gave from a card, or might give. */
export interface GrantedRule extends RuleBody {
  id: string;
  /** Says who gave it, and for how long. */
  source: string;
  grant: true;
}

export function ruleId({ effect, action, where, agent, workspace, powers, reviewers }: RuleBody): string {
  const needs = reviewers ? [reviewers.group, reviewers.count] : [];
  return sha256(
    JSON.stringify([effect, action, Object.entries(where).sort(), agent, workspace, powers, ...needs]),
  ).slice(0, 12);
}

/** Starts the id of a rule of the team's managed policy, so that a stored verdict tells whose rule gave it. */
export const MANAGED = 'managed';
export const isManaged = (id: string) => id.startsWith(MANAGED);

export function describeRule({
  effect,
  action,
  where,
  agent,
  workspace,
  powers,
  reviewers,
}: RuleBody): string {
  const conditions = Object.entries(where).map(([field, pattern]) => `${field} is "${pattern}"`);
  if (agent) conditions.push(`the agent is ${agent}`);
  if (workspace) conditions.push(`the workspace is ${workspace}`);
  const lifting = powers ? `, with the power ${powers.join(' and ')}` : '';
  const needs = reviewers ? `, for ${describeRequirements([reviewers])}` : '';
  return `${effect} ${action}${conditions.length > 0 ? ` where ${conditions.join(' and ')}` : ''}${lifting}${needs}`;
}

export function onlyIn(these: readonly FileRule[], others: readonly { id: string }[]): FileRule[] {
  const shared = new Set(others.map(({ id }) => id));
  return these.filter(({ id }) => !shared.has(id));
}

/** Everything that either list holds back, and only what both allow. */
export function strictestOf(before: FileRule[], after: FileRule[]): FileRule[] {
  const newAllows = new Set(onlyIn(after, before).filter(({ effect }) => effect === 'allow'));
  const droppedRestrictions = onlyIn(before, after).filter(({ effect }) => effect !== 'allow');
  return [...after.filter((rule) => !newAllows.has(rule)), ...droppedRestrictions];
}
