import { isAbsolute } from 'node:path';
import { ACTIONS } from '../../../shared/actions';
import type { ruleMethods } from '../../../shared/console/rules';
import type { workbenchMethods } from '../../../shared/console/workbench';
import { ReinsError } from '../../../shared/errors';
import { sha256 } from '../../base/digest';
import type { Handlers } from '../../core/console/handlers';
import type { Feature } from '../../core/features';
import { RuleSet } from '../../core/policy/rule-set';
import { trialSession } from '../../core/sessions/trial-session';
import type { Needs } from '../services';
import { applyEdit, rulesIn } from './apply-edit';
import { translateClaudeSettings } from './claude-settings';
import { readHistory } from './past-cases';
import { replay } from './replay';
import { rulesAt, type RulesByWorkspace, ruleUses } from './rule-uses';
import { suggestRules } from './suggest';

export function startRules(
  needs: Needs<'policies' | 'grants' | 'reader' | 'workspaces' | 'agents' | 'judge'>,
): Feature {
  const { policies, grants, reader, workspaces, agents, judge } = needs;

  /** Taken once for a question, so that a file saved meanwhile cannot mix two versions in the answer. */
  function rulesInForce(): RulesByWorkspace {
    const own = policies.rulesFor();
    const inForce: RulesByWorkspace = new Map([[undefined, own]]);
    for (const { workspace: root, rules } of policies.views(workspaces.all())) {
      if (root && rules.length > 0) inForce.set(root, policies.rulesFor({ root }).slice(own.length));
    }
    return inForce;
  }

  function history(inForce: RulesByWorkspace) {
    const readOnly = new Set(agents.all().flatMap((agent) => (agent.readOnly ? [agent.id] : [])));
    return readHistory(
      (limit, before) => reader.page(limit, before),
      ({ agent, agent_id = '', mode = 'manual', scope }) => ({
        agent,
        mode,
        workspace: isAbsolute(scope) ? scope : undefined,
        readOnly: readOnly.has(agent_id),
        rules: rulesAt(inForce, scope),
      }),
    );
  }

  const methods: Handlers<typeof ruleMethods & typeof workbenchMethods> = {
    policies: () => policies.views(workspaces.all()),
    acceptPolicy: ({ workspace, digest }, by) => policies.acceptRepository(workspace, digest, by),
    grants: () => grants.views(),
    revokeGrant: ({ id }, by) => grants.end(id, 'revoked', by),

    policyText() {
      const text = policies.userText();
      return { text, digest: sha256(text) };
    },
    editPolicy({ edit }, by) {
      policies.editUser((text) => {
        const edited = applyEdit(text, edit);
        rulesIn(edited);
        return edited;
      }, by);
    },
    async replayEdit({ edit }) {
      const draft = new RuleSet(rulesIn(applyEdit(policies.userText(), edit)));
      const inForce = rulesInForce();
      return replay(await history(inForce), new Map(inForce).set(undefined, [draft]));
    },
    async ruleInsights() {
      const inForce = rulesInForce();
      const { window, cases } = await history(inForce);
      return { window, uses: await ruleUses(inForce, cases), suggestions: await suggestRules(cases) };
    },
    testAction({ uri, agent: name, mode, workspace: root }) {
      const workspace = workspaces.all().findLast((known) => known.root === root);
      if (!workspace) throw new ReinsError('WORKSPACE_UNTRUSTED', `${root} is not a trusted workspace.`);
      // An admitted agent brings its own limits, such as being read-only.
      const agent = agents.all().find((known) => known.name === name && known.workspace?.id === workspace.id);
      return judge.tryUri(uri, trialSession(agent ?? name, workspace, mode));
    },
    translateClaudeSettings({ text, workspace }) {
      const existing = new Set(policies.views([])[0]?.rules.map(({ id }) => id));
      return translateClaudeSettings(text, { actions: ACTIONS, existing, workspace });
    },
  };
  return { methods };
}
