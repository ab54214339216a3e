import { ACTIONS } from '../../shared/actions';
import { ReinsError, toReinsError } from '../../shared/errors';
import { authorityOf, parseUri } from '../../shared/intent-uri';
import type { Mode } from '../../shared/modes';
import { type Catalog, inspect } from '../executors/catalog';
import { inspectForClient } from '../executors/client/client-catalog';
import type { ClientCatalog } from '../executors/client/client-executor';
import type { Inspection } from '../executors/executor';
import { decide, type Ruling, type Standing } from '../policy/decide';
import type { Grants } from '../policy/grants';
import type { Policies } from '../policy/policies';
import type { Agent } from '../sessions/agents';
import { standInSession } from '../sessions/stand-in';
import type { Workspace } from '../sessions/workspaces';
import type { Request } from './request';

export interface Judgement {
  inspection: Inspection;
  standing: Standing;
  ruling: Ruling;
}

/** Validates and decides, and does nothing else. The gate, `reins check` and the Rules screen all ask here. */
export class Judge {
  constructor(
    private readonly catalog: Catalog,
    private readonly clientCatalog: ClientCatalog,
    private readonly policies: Policies,
    private readonly grants: Grants,
  ) {}

  /** Throws a hard refusal. */
  async judge({ intent, session, by, client }: Request): Promise<Judgement> {
    const { agent, workspace, mode, readOnly } = session;
    if (agent.guest && authorityOf(intent.action) !== 'surface') {
      throw new ReinsError(
        'SCOPE_NOT_ALLOWED',
        "This token's scope is one page, through the pling_surface tools.",
      );
    }
    if ((ACTIONS[intent.action].only === 'person') !== Boolean(by)) {
      throw new ReinsError('POLICY_DENIED', 'Only a person can do that, in Reins.');
    }

    // Rules govern agents. What a person does for themselves is validated and recorded, but not ruled on.
    const rules = by ? [] : [...this.policies.rulesFor(agent.workspace), ...this.grants.rulesOf(session)];
    const standing = { agent: agent.name, workspace: agent.workspace?.root, mode, readOnly, rules };
    const context = { session, workspace, standing };
    const inspection = await (client
      ? inspectForClient(this.clientCatalog, intent, { ...context, cwd: client.cwd })
      : inspect(this.catalog, intent, context));
    const ruling: Ruling = by
      ? { verdict: { effect: 'allow', by: 'person', reason: `${by.reviewer} did this in Reins.` }, parts: [] }
      : decide(inspection.parts, standing);
    return { inspection, standing, ruling };
  }

  async tryUri(
    uri: string,
    as: { agent: string | Agent; mode: Mode; workspace?: Workspace },
  ): Promise<Ruling> {
    try {
      return (
        await this.judge({ intent: parseUri(uri), session: standInSession(as.agent, as.workspace, as.mode) })
      ).ruling;
    } catch (error) {
      return { verdict: { effect: 'deny', by: 'guard', reason: toReinsError(error).message }, parts: [] };
    }
  }
}
