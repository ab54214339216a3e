import { type ActionName, ACTIONS } from '../../../shared/actions';
import { ReinsError, toReinsError } from '../../../shared/errors';
import { authorityOf, parseUri } from '../../../shared/intent-uri';
import type { Mode } from '../../../shared/modes';
import { type Catalog, inspect } from './catalog';
import { inspectForClient } from '../../features/client-tools/client-catalog';
import type { ClientCatalog } from '../../features/client-tools/client-executor';
import type { Inspection } from './executor';
import type { Place, Places } from './place';
import { decide, type Ruling, type PolicyContext } from '../policy/decide';
import type { Grants } from '../policy/grants';
import { below } from '../../platform/paths';
import type { Policies } from '../policy/policies';
import type { Agent } from '../sessions/agents';
import { standInSession } from '../sessions/stand-in';
import type { Workspace } from '../sessions/workspaces';
import { type Request, withinOf } from './request';

export interface Judgement {
  inspection: Inspection;
  place?: Place;
  policy: PolicyContext;
  ruling: Ruling;
}

interface Services {
  catalog: Catalog;
  clientCatalog: ClientCatalog;
  places: Places[];
  policies: Policies;
  grants: Grants;
}

/** What only a session itself can do, not its delegates or its worktrees. */
const SESSION_ONLY = /^tool\/(plan\/|delegate\/|memory\/save|worktree\/open)/;

/** Validates and decides, and does nothing else. The gate, `reins check` and the Rules screen all ask here. */
export class Judge {
  constructor(private readonly services: Services) {}

  /** Throws a hard refusal. */
  async judge(request: Request): Promise<Judgement> {
    const { catalog, clientCatalog } = this.services;
    const { intent, session, by, client } = request;
    if (session.agent.guest && authorityOf(intent.action) !== 'surface') {
      throw outOfScope("This token's scope is one page, through the pling_surface tools.");
    }
    if ((ACTIONS[intent.action].only === 'person') !== Boolean(by))
      throw new ReinsError('POLICY_DENIED', 'Only a person can do that, in Reins.');

    const place = this.placeOf(request);
    const policy = this.policyOf(request, place);
    const context = { session, workspace: place?.workspace ?? session.workspace, policy };
    const inspection = await (client
      ? inspectForClient(clientCatalog, intent, { ...context, cwd: client.cwd })
      : inspect(catalog, intent, context));
    if (place) assertWithin(place, intent.action, inspection);

    const ruling: Ruling = by
      ? { verdict: { effect: 'allow', by: 'person', reason: `${by.reviewer} did this in Reins.` }, parts: [] }
      : decide(inspection.parts, policy);
    return { inspection, place, policy, ruling };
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

  private placeOf(request: Request): Place | undefined {
    const handle = withinOf(request);
    if (handle === undefined) return undefined;
    if ('within' in request.intent.params && (request.intent.params.within ?? handle) !== handle) {
      throw outOfScope('An action that was started within one place cannot act in another.');
    }
    const place = this.services.places.map((places) => places.enter(request.session, handle)).find(Boolean);
    if (!place)
      throw new ReinsError('NOT_FOUND', '"within" is not the handle of an open delegate or worktree.');
    return place;
  }

  /** The rules are always the session's own workspace's, so nothing written in a worktree can change them. */
  private policyOf({ session, by }: Request, place: Place | undefined): PolicyContext {
    const { policies, grants } = this.services;
    const { agent, workspace, mode, readOnly } = session;
    // Rules govern agents. What a person does for themselves is validated and recorded, but not ruled on.
    const rules = by ? [] : [...policies.rulesFor(workspace), ...grants.rulesOf(session)];
    const policy = { agent: agent.name, workspace: workspace?.root, mode, readOnly, rules };
    return place?.delegate
      ? { ...policy, mode: 'dontAsk', readOnly: true }
      : { ...policy, inWorktree: place !== undefined };
  }
}

/** G6: scope only narrows. */
function assertWithin({ name, delegate }: Place, action: ActionName, { parts }: Inspection): void {
  if (SESSION_ONLY.test(action)) throw outOfScope(`That cannot be done within ${name}.`);
  const paths = delegate?.paths;
  if (!paths || action === 'tool/script/run') return;
  const covered = (path?: string) =>
    path !== undefined && paths.some((folder) => folder === '.' || below(folder, path) !== undefined);
  if (!action.startsWith('tool/file/') || !parts.every(({ fields }) => covered(fields.path?.[0]))) {
    throw outOfScope(`The scope of the delegate ${name} is ${paths.join(', ')}.`);
  }
}

function outOfScope(message: string): ReinsError {
  return new ReinsError('SCOPE_NOT_ALLOWED', message);
}
