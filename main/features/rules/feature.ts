import { isAbsolute } from 'node:path';
import { ACTIONS } from '../../../shared/actions';
import type { PolicyView, ruleMethods, RuleView } from '../../../shared/console/rules';
import type { PolicyEdit, workbenchMethods } from '../../../shared/console/workbench';
import { ReinsError } from '../../../shared/errors';
import type { Person } from '../../../shared/trace';
import { sha256 } from '../../base/digest';
import { inTurns, type Steps } from '../../base/steps';
import type { Handlers } from '../../core/console/handlers';
import type { Feature } from '../../core/features';
import { decide, type PolicyContext } from '../../core/policy/decide';
import { parsePolicy, rulesOrThrow } from '../../core/policy/parse-policy';
import { isJudged, type Judged, replay, windowOf } from '../../core/policy/replay';
import { type FileRule, MANAGED, onlyIn } from '../../core/policy/rule';
import { RuleSet } from '../../core/policy/rule-set';
import { trialSession } from '../../core/sessions/trial-session';
import type { Needs } from '../services';
import { applyEdit, rulesIn } from './apply-edit';
import { translateClaudeSettings } from './claude-settings';
import { flawOf, problemsIn, refuseFaultyExamples, refuseFlawed } from './flaws';
import { recentTraces } from './past-cases';
import { rulesAt, type RulesByWorkspace, ruleUses } from './rule-uses';
import { suggestRules } from './suggest';

export interface RulesFeature extends Feature {
  /** Removes those of the user's rules that hold only in this folder. */
  removeRulesOf: (root: string, by: Person) => void;
}

export function startRules(
  needs: Needs<'managed' | 'policies' | 'grants' | 'reader' | 'workspaces' | 'agents' | 'judge'>,
): RulesFeature {
  const { managed, policies, grants, reader, workspaces, agents, judge } = needs;

  /** Taken once for a question, so that a file saved meanwhile cannot mix two versions in the answer. */
  function rulesInForce(): RulesByWorkspace {
    const own = policies.rulesFor();
    const inForce: RulesByWorkspace = new Map([
      [undefined, own],
      [MANAGED, managed.rules()],
    ]);
    for (const { workspace: root, rules } of policies.views(workspaces.all())) {
      if (root && rules.length > 0) inForce.set(root, policies.rulesFor({ root }).slice(own.length));
    }
    return inForce;
  }

  const recent = () => recentTraces((limit, before) => reader.page(limit, before));

  function policyOf(
    { agent, agent_id = '', mode = 'manual', scope }: Judged,
    rules: RulesByWorkspace,
  ): PolicyContext {
    return {
      agent,
      mode,
      workspace: isAbsolute(scope) ? scope : undefined,
      readOnly: agents.has(agent_id) && agents.get(agent_id).readOnly,
      managed: managed.terms,
      rules: rulesAt(rules, scope),
    };
  }

  const agentNames = () => agents.all().map(({ name }) => name);

  function* marked(rules: RuleView[]): Steps<RuleView[]> {
    const [names, all] = [agentNames(), new Array<RuleView>()];
    for (const rule of rules) yield void all.push({ ...rule, flaw: flawOf(rule, names) });
    return all;
  }

  async function withFlaws({ rules, proposal, ...view }: PolicyView): Promise<PolicyView> {
    return {
      ...view,
      rules: await inTurns(marked(rules)),
      proposal: proposal && { ...proposal, added: await inTurns(marked(proposal.added)) },
    };
  }

  /** The user's file as it would be after an edit. */
  function draftOf(edit: PolicyEdit): { text: string; rules: FileRule[] } {
    if (edit.kind === 'add') refuseFaultyExamples(edit.rules);
    if (edit.kind === 'change') refuseFaultyExamples([edit.rule]);
    const before = policies.userText();
    const text = applyEdit(before, edit);
    const rules = rulesIn(text);
    const parsed = parsePolicy(before, 'policy.yaml');
    const known = [...(('rules' in parsed && parsed.rules) || []), ...(policies.views([])[0]?.rules ?? [])];
    refuseFlawed(onlyIn(rules, known), agentNames(), { withLine: edit.kind === 'text' });
    return { text, rules };
  }

  const methods: Handlers<typeof ruleMethods & typeof workbenchMethods> = {
    policies: async () => Promise.all((await policies.currentViews(workspaces.all())).map(withFlaws)),
    acceptPolicy: ({ workspace, digest }, by) => policies.acceptRepository(workspace, digest, by),
    async managedRules() {
      const view = managed.view();
      return view ? { ...view, rules: await inTurns(marked(view.rules)) } : null;
    },
    acceptManagedRules: ({ digest }, by) => managed.accept(digest, by),
    grants: () => grants.views(),
    revokeGrant: ({ id }, by) => grants.end(id, 'revoked', by),

    policyText() {
      const text = policies.userText();
      return { text, digest: sha256(text) };
    },
    policyProblems: ({ text }) => problemsIn(text, agentNames()),
    editPolicy({ edit }, by) {
      const { text } = draftOf(edit);
      const changed = text !== policies.userText();
      policies.editUser(() => text, by);
      return { changed };
    },
    async replayEdit({ edit }) {
      const draft = new RuleSet(draftOf(edit).rules);
      const inForce = rulesInForce();
      const under = (rules: RulesByWorkspace) => (trace: Judged) =>
        decide(trace.parts, policyOf(trace, rules)).verdict;
      return replay(await recent(), under(inForce), under(new Map(inForce).set(undefined, [draft])));
    },
    async ruleInsights() {
      const inForce = rulesInForce();
      const traces = await recent();
      const cases = traces
        .filter(isJudged)
        .map((trace) => ({ trace, parts: trace.parts, policy: policyOf(trace, inForce) }));
      return {
        window: windowOf(traces),
        uses: await ruleUses(inForce, cases),
        suggestions: await suggestRules(cases),
      };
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
  function removeRulesOf(root: string, by: Person): void {
    const without = (text: string): string => {
      const rule = rulesOrThrow(text)?.find(({ workspace }) => workspace === root);
      return rule
        ? without(applyEdit(text, { kind: 'remove', base: sha256(text), id: rule.id, line: rule.line }))
        : text;
    };
    const text = policies.userText();
    if (without(text) !== text) policies.editUser(without, by);
  }
  return { methods, removeRulesOf };
}
