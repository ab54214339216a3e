import { type ActionName, ACTIONS } from '../../../shared/actions';
import { ReinsError, toReinsError } from '../../../shared/errors';
import type { Intent } from '../../../shared/intent';
import { parseUri } from '../../../shared/intent-uri';
import { decideInTurns, type PolicyContext, type Ruling } from '../policy/decide';
import type { Policies } from '../policy/policies';
import type { PolicyFor } from '../policy/policy-context';
import type { Session } from '../sessions/session';
import type { Action, Catalog } from './catalog';
import type { Inspection } from './executor';
import type { Place, Places } from './place';
import { type AgentRequest, isFromAgent, type PersonRequest, type Request, withinOf } from './request';
import { REINS } from './runner';

export interface Judgement {
  inspection: Inspection;
  place?: Place;
  /** The root of the folder that it acts in. */
  root?: string;
  ruling: Ruling;
  /** What it was decided under. Absent for what a person does, which no rule is asked about. */
  policy?: PolicyContext;
}

/** Validates and decides, and does nothing else. The gate, `reins check` and the Rules screen all ask here. */
export class Judge {
  constructor(
    private readonly features: { catalog: Catalog; places: Places[] },
    private readonly policyFor: PolicyFor,
    private readonly policies: Pick<Policies, 'catchUp'>,
  ) {}

  /** Throws a hard refusal. */
  judge(request: Request): Promise<Judgement> {
    return isFromAgent(request) ? this.judgeAgent(request) : this.judgePerson(request);
  }

  /** The ruling that a URI would get. A hard refusal is given as a denial. */
  async tryUri(uri: string, session: Session): Promise<Ruling> {
    try {
      return (await this.judge({ intent: parseUri(uri), session, runner: REINS })).ruling;
    } catch (error) {
      return { verdict: { effect: 'deny', by: 'guard', reason: toReinsError(error).message }, parts: [] };
    }
  }

  private async judgeAgent(request: AgentRequest): Promise<Judgement> {
    const { intent, session, runner } = request;
    const { forGuests, sessionOnly, only } = ACTIONS[intent.action];
    if (session.agent.guest && !forGuests)
      throw outOfScope("This token's scope is one page, through the pling_surface tools.");
    if (only === 'person') throw new ReinsError('POLICY_DENIED', 'Only a person can do that, in Reins.');

    const loading = this.policies.catchUp(session.workspace ? [session.workspace] : []);
    if (loading) await loading;
    const place = this.placeOf(request);
    if (place && sessionOnly) throw outOfScope(`That cannot be done within ${place.name}.`);
    const policy = { ...this.policyFor(session), ...place?.policy };
    const workspace = place?.workspace ?? session.workspace;
    const inspection = await runner.inspect(this.actionOf(intent), intent.params, {
      session,
      workspace,
      policy,
    });
    if (!inspection) throw unsupported(intent, runner.name);
    place?.assertCovers?.(intent.action, inspection.parts);
    const ruling = await decideInTurns(inspection.parts, policy);
    return { inspection, place, root: workspace?.root, policy, ruling };
  }

  private async judgePerson({ intent, by, workspace }: PersonRequest): Promise<Judgement> {
    const inspection = await this.actionOf(intent).person?.(intent.params, { workspace });
    if (!inspection) throw new ReinsError('UNSUPPORTED', `${intent.action} cannot be done from the console.`);
    const verdict = { effect: 'allow', by: 'person', reason: `${by.reviewer} did this in Reins.` } as const;
    return { inspection, root: workspace.root, ruling: { verdict, parts: [] } };
  }

  private actionOf<A extends ActionName>({ action }: Intent<A>): Action<A> {
    return this.features.catalog[action] ?? {};
  }

  private placeOf(request: AgentRequest): Place | undefined {
    const handle = withinOf(request);
    if (handle === undefined) return undefined;
    if ('within' in request.intent.params && (request.intent.params.within ?? handle) !== handle) {
      throw outOfScope('An action that was started within one place cannot act in another.');
    }
    const place = this.features.places.map((places) => places.enter(request.session, handle)).find(Boolean);
    if (!place)
      throw new ReinsError('NOT_FOUND', '"within" is not the handle of an open delegate or worktree.');
    return place;
  }
}

function unsupported({ action }: Intent, runner: string): ReinsError {
  return new ReinsError(
    'UNSUPPORTED',
    runner === 'client'
      ? `A client cannot run ${action}.`
      : `${action} describes what a client does with its own tools. Reins does not run it.`,
  );
}

function outOfScope(message: string): ReinsError {
  return new ReinsError('SCOPE_NOT_ALLOWED', message);
}
