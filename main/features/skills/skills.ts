import { join } from 'node:path';
import type { Clock } from '../../../shared/clock';
import { ReinsError, toReinsError } from '../../../shared/errors';
import type { Part } from '../../../shared/part';
import { sha256 } from '../../base/digest';
import { atOnce, inTurns, type Steps } from '../../base/steps';
import { type Executor, workspaceOf } from '../../core/gate/executor';
import { decide, type PolicyContext } from '../../core/policy/decide';
import type { FileScope } from '../../core/policy/file-scope';
import type { PolicyFor } from '../../core/policy/policy-context';
import type { Redactor } from '../../core/secrets/redactor';
import type { Session } from '../../core/sessions/session';
import type { Workspace } from '../../core/sessions/workspaces';
import { CatalogReader, type Skill, SKILLS_FOLDER } from './catalog-reader';
import { PathWatch } from '../../platform/path-watch';
import { CatalogRefusal } from './refusals';

/** An editor saves in several steps. */
const SETTLE_MS = 100;

/** The skills that a session is offered, or why it is offered none. */
export type Listing = Omit<Skill, 'files'>[] | ReinsError;

interface Follower {
  workspace: Workspace;
  listing: Listing;
  watch?: PathWatch;
  alert?: string;
  cancelReload?: () => void;
}

interface Services {
  scope: FileScope;
  policyFor: PolicyFor;
  redactor: Redactor;
  clock: Clock;
  alerts: { advise(id: string, message: string | undefined): void };
}

const partFor = (name: string): Part => ({
  action: 'tool/skill/read',
  kind: 'read',
  fields: { name: [name] },
});

/** Each session's view of its workspace's skills, since rules differ by agent. Nothing is watched until it asks. */
export class Skills {
  private readonly followers = new Map<Session, Follower>();

  constructor(
    private readonly services: Services,
    private readonly onChange: () => void,
  ) {}

  /** As the files are now. */
  async list(session: Session): Promise<Listing> {
    return inTurns(this.listing(session));
  }

  /** As they were last read. */
  latest(session: Session): Listing {
    return this.followers.get(session)?.listing ?? atOnce(this.listing(session));
  }

  rulesChanged(): void {
    for (const [session, follower] of this.followers) this.reloadSoon(session, follower);
  }

  readonly read: Executor<'tool/skill/read'> = ({ name }, context) => {
    const { session } = context;
    const workspace = workspaceOf(session);
    return {
      summary: `read the skill ${name}`,
      parts: [partFor(name)],
      prepare: async () => {
        session.ended.throwIfAborted();
        const follower = this.follow(session, workspace);
        const skill = (await inTurns(this.load(session, follower))).find((each) => each.name === name);
        if (follower.listing instanceof ReinsError) throw follower.listing;
        if (!skill)
          throw new ReinsError('NOT_FOUND', 'There is no skill of that name. List the prompts again.');
        const blocks = skill.files.map(({ path, text }) => ({ kind: 'code' as const, label: path, text }));
        return {
          preview: () => blocks,
          basis: { state: sha256(JSON.stringify(skill)) },
          run: () => ({ data: { ...skill }, output: blocks }),
        };
      },
    };
  };

  private *listing(session: Session): Steps<Listing> {
    const { workspace, agent, ended } = session;
    if (!workspace || agent.guest || ended.aborted) return [];
    const follower = this.follow(session, workspace);
    yield* this.load(session, follower);
    return follower.listing;
  }

  private follow(session: Session, workspace: Workspace): Follower {
    const known = this.followers.get(session);
    if (known) return known;
    const follower: Follower = { workspace, listing: [] };
    this.followers.set(session, follower);
    session.ended.addEventListener('abort', () => {
      this.followers.delete(session);
      this.release(follower);
    });
    return follower;
  }

  private release(follower: Follower): void {
    follower.watch?.close();
    follower.cancelReload?.();
    this.setAlert(follower, undefined);
  }

  /** Reads the catalog, and watches whatever that reading rested on. */
  private *load(session: Session, follower: Follower): Steps<Skill[]> {
    const { scope, redactor } = this.services;
    const { workspace } = follower;
    const mask = redactor.maskFor(workspace.root);
    const watch = new PathWatch(workspace.root, () => this.reloadSoon(session, follower));
    let known: PolicyContext | undefined;
    const policy = () => (known ??= this.services.policyFor(session));
    try {
      const skills = yield* new CatalogReader(workspace, {
        mask,
        isGuarded: (path) =>
          scope.isGuarded({ session, workspace, policy: policy() }, join(workspace.root, path)),
        visit: (path) => watch.add(path),
      }).read();
      follower.listing = skills
        .filter(({ name }) => decide([partFor(name)], policy()).verdict.effect !== 'deny')
        .map(({ name, description }) => ({ name, description }));
      this.setAlert(follower, undefined);
      return skills;
    } catch (error) {
      follower.listing = toReinsError(error);
      this.setAlert(follower, error instanceof CatalogRefusal ? mask(alertFor(error, workspace)) : undefined);
      return [];
    } finally {
      follower.watch?.close();
      follower.watch = watch;
      if (session.ended.aborted) this.release(follower);
    }
  }

  private reloadSoon(session: Session, follower: Follower): void {
    follower.cancelReload ??= this.services.clock.after(SETTLE_MS, () => {
      follower.cancelReload = undefined;
      const loading = inTurns(this.load(session, follower));
      if (loading instanceof Promise) void loading.then(this.onChange);
      else this.onChange();
    });
  }

  /** Sessions that meet the same fault share one alert. */
  private setAlert(follower: Follower, message: string | undefined): void {
    const { alerts } = this.services;
    const earlier = follower.alert;
    follower.alert = message;
    if (earlier && ![...this.followers.values()].some(({ alert }) => alert === earlier))
      alerts.advise(`skills ${earlier}`, undefined);
    if (message) alerts.advise(`skills ${message}`, message);
  }
}

function alertFor({ advice, folder = SKILLS_FOLDER }: CatalogRefusal, { root }: Workspace): string {
  return `The skills of ${root} are not offered, because of ${folder}. ${advice}`;
}
