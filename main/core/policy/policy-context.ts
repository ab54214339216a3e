import type { Mode } from '../../../shared/modes';
import type { PolicyContext } from './decide';
import type { Grants } from './grants';
import type { ManagedRules } from './managed-rules';
import type { Policies } from './policies';

/** Whoever is to be judged: a session, or an agent in a mode that is only supposed. */
interface Subject {
  /** A session's id, which brings that session's grants. */
  id?: string;
  agent: { id: string; name: string };
  workspace?: { root: string };
  mode: Mode;
  readOnly?: boolean;
}

export type PolicyFor = (subject: Subject) => PolicyContext;

/** The one place that gathers what a verdict depends on. */
export const policyContexts =
  (managed: ManagedRules, policies: Policies, grants: Grants): PolicyFor =>
  ({ id, agent, workspace, mode, readOnly }) => ({
    agent: agent.name,
    workspace: workspace?.root,
    mode,
    readOnly,
    managed: managed.terms,
    rules: [...managed.rules(), ...policies.rulesFor(workspace), ...grants.rulesOf(agent, id)],
  });
