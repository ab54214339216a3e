import type { ActionName, Params } from '../../../shared/actions';
import type { Block } from '../../../shared/preview';
import type { Context, Inspection, Operation } from '../../core/gate/executor';

export interface ClientContext extends Context {
  /** Where the client resolves relative paths. */
  cwd: string;
}

/** What a client is about to do. Reins can judge it and show it, but has nothing to run. */
export interface ClientInspection extends Pick<Inspection, 'summary' | 'parts' | 'effect'> {
  preview: () => { blocks: Block[]; basis?: Operation['basis'] };
}

export type ClientCatalog = {
  [A in ActionName]?: (
    params: Params<A>,
    context: ClientContext,
  ) => ClientInspection | Promise<ClientInspection>;
};
