import { type ActionName, ACTIONS, isActionName } from '../../shared/actions';
import type { Status } from '../../shared/console/app';
import { METHOD_NAMES } from '../../shared/console/contract';
import type { Handlers } from './console/handlers';
import type { Catalog } from './gate/catalog';
import type { Places } from './gate/place';
import { withinLimits } from './policy/mode-table';
import type { Session } from './sessions/session';

/** What one feature adds to Reins. */
export interface Feature {
  actions?: Catalog;
  /** Whether a session is listed the tools of these actions. By default it is, if its mode could let them run. */
  offers?(session: Session, fitsMode: boolean): boolean;
  /** What a call can name with `within`. */
  places?: Places;
  methods?: Partial<Handlers>;
  /** Its part of the console's `status`. */
  status?(): Partial<Status> | Promise<Partial<Status>>;
  /** Something that a session must be told with its next call. It is given once. */
  newsFor?(session: Session): string | undefined;
  /** Called when Reins starts to serve, which a dry run never does. */
  open?(): void;
  close?(): unknown;
}

/** For `offers`: its actions need a workspace. */
export const inWorkspace = ({ workspace }: Session, fitsMode: boolean) => fitsMode && workspace !== undefined;

/** The features that have been added. The core reaches them only through this. */
export class Features {
  readonly catalog: Catalog = {};
  readonly places: Places[] = [];
  readonly methods: Partial<Handlers> = {};
  private readonly all: Feature[] = [];

  constructor(private readonly defer: (dispose: () => unknown) => void) {}

  add<F extends Feature>(feature: F): F {
    this.all.push(feature);
    Object.assign(this.catalog, feature.actions);
    Object.assign(this.methods, feature.methods);
    if (feature.places) this.places.push(feature.places);
    this.defer(() => feature.close?.());
    return feature;
  }

  /** Refuses to start with an action or a console method that no feature has taken on. */
  open(): void {
    const missing = [
      ...Object.keys(ACTIONS)
        .filter(isActionName)
        .filter((action) => !this.catalog[action]),
      ...METHOD_NAMES.filter((method) => !this.methods[method]),
    ];
    if (missing.length > 0) throw new Error(`No feature provides ${missing.join(', ')}.`);
    for (const feature of this.all) feature.open?.();
  }

  offers(session: Session, action: ActionName): boolean {
    const fitsMode = withinLimits(
      { action, kind: ACTIONS[action].effect === 'read' ? 'read' : 'other' },
      session,
    );
    return this.all.find(({ actions }) => actions?.[action])?.offers?.(session, fitsMode) ?? fitsMode;
  }

  newsFor(session: Session): string | undefined {
    return this.all.flatMap((feature) => feature.newsFor?.(session) ?? []).join(' ') || undefined;
  }

  async status(): Promise<Partial<Status>> {
    const status: Partial<Status> = {};
    for (const feature of this.all) Object.assign(status, await feature.status?.());
    return status;
  }
}
