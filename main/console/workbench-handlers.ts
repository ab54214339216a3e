import { ACTIONS } from '../../shared/actions';
import type { workbenchMethods } from '../../shared/console/workbench';
import type { Parts } from '../control-plane';
import { RuleSet } from '../policy/rule-set';
import { applyEdit, rulesIn } from '../policy/workbench/apply-edit';
import { translateClaudeSettings } from '../policy/workbench/claude-settings';
import { readHistory } from '../policy/workbench/history';
import { replay } from '../policy/workbench/replay';
import { type RulesByWorkspace, ruleUses } from '../policy/workbench/rule-uses';
import { suggestRules } from '../policy/workbench/suggest';
import { sha256 } from '../store/digest';
import type { Handlers } from './handlers';

export function workbenchHandlers(parts: Parts): Handlers<typeof workbenchMethods> {
  const { policies, reader, workspaces, agents, person, judge } = parts;

  /** Taken once for a question, so that a file saved meanwhile cannot mix two versions in the answer. */
  function rulesInForce(): RulesByWorkspace {
    const roots = [undefined, ...workspaces.list().map(({ root }) => root)];
    return new Map(roots.map((root) => [root, policies.rulesFor(root)]));
  }

  function history(inForce: RulesByWorkspace) {
    const readOnly = new Set(agents.list().flatMap((agent) => (agent.readOnly ? [agent.id] : [])));
    return readHistory(
      (limit, before) => reader.page(limit, before),
      ({ agent, agent_id, mode, scope }) => ({
        agent,
        mode,
        workspace: scope.startsWith('/') ? scope : undefined,
        readOnly: readOnly.has(agent_id),
        rules: inForce.get(scope) ?? inForce.get(undefined) ?? [],
      }),
    );
  }

  return {
    policyText() {
      const text = policies.userText();
      return { text, digest: sha256(text) };
    },
    editPolicy({ edit }) {
      policies.editUser((text) => {
        const edited = applyEdit(text, edit);
        rulesIn(edited);
        return edited;
      }, person());
    },
    async replayEdit({ edit }) {
      const draft = new RuleSet(rulesIn(applyEdit(policies.userText(), edit)));
      return replay(await history(rulesInForce()), draft);
    },
    async ruleInsights() {
      const inForce = rulesInForce();
      const { window, cases } = await history(inForce);
      return { window, uses: await ruleUses(inForce, cases), suggestions: await suggestRules(cases) };
    },
    testAction: ({ uri, ...asker }) => judge(uri, asker),
    translateClaudeSettings({ text, workspace }) {
      const existing = new Set(policies.views()[0]?.rules.map(({ id }) => id));
      return translateClaudeSettings(text, { actions: ACTIONS, existing, workspace });
    },
  };
}
