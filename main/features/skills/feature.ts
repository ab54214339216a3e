import { type Feature, inWorkspace } from '../../core/features';
import type { Needs } from '../services';
import { Skills } from './skills';

export function startSkills(
  needs: Needs<'scope' | 'policyFor' | 'redactor' | 'clock' | 'alerts' | 'changes'>,
): Feature & { skills: Skills } {
  const skills = new Skills(needs, needs.changes.notifier('tools'));
  const unsubscribe = needs.changes.subscribe(
    (event) => event.type === 'changed' && event.topic === 'rules' && skills.rulesChanged(),
  );
  return {
    skills,
    actions: { 'tool/skill/read': { reins: skills.read } },
    offers: inWorkspace,
    close: unsubscribe,
  };
}
