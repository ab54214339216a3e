import type { ActionName } from '../../shared/actions';
import type { Clock } from '../../shared/clock';
import type { Intent } from '../../shared/intent';
import type { Context, Executor, Inspection } from './executor';
import { listFiles } from './files/list-files';
import { patchFile } from './files/patch-file';
import { readFile } from './files/read-file';
import type { FileScope } from './files/scope';
import { writeFile } from './files/write-file';
import { runShell } from './shell/run-shell';

export type Catalog = { [A in ActionName]: Executor<A> };

interface Services {
  scope: FileScope;
  env: NodeJS.ProcessEnv;
  clock: Clock;
}

export function createCatalog({ scope, env, clock }: Services): Catalog {
  return {
    'tool/file/read': readFile(scope),
    'tool/file/list': listFiles(scope),
    'tool/file/write': writeFile(scope),
    'tool/file/patch': patchFile(scope),
    'tool/exec/shell': runShell(env, clock),
  };
}

export function inspect<A extends ActionName>(
  catalog: Catalog,
  { action, params }: Intent<A>,
  context: Context,
): Inspection | Promise<Inspection> {
  return catalog[action](params, context);
}
