import type { ActionName } from '../../shared/actions';
import type { Clock } from '../../shared/clock';
import type { Intent } from '../../shared/intent';
import type { Pages } from '../pages/pages';
import type { Context, Executor, Inspection } from './executor';
import { listFiles } from './files/list-files';
import { patchFile } from './files/patch-file';
import { readFile } from './files/read-file';
import type { FileScope } from './files/scope';
import { writeFile } from './files/write-file';
import { describePage } from './pages/describe-page';
import { invokeCapability, pageAction } from './pages/invoke-capability';
import { runShell } from './shell/run-shell';

export type Catalog = { [A in ActionName]: Executor<A> };

interface Services {
  scope: FileScope;
  env: NodeJS.ProcessEnv;
  clock: Clock;
  pages: Pages;
}

export function createCatalog({ scope, env, clock, pages }: Services): Catalog {
  return {
    'tool/file/read': readFile(scope),
    'tool/file/list': listFiles(scope),
    'tool/file/write': writeFile(scope),
    'tool/file/patch': patchFile(scope),
    'tool/exec/shell': runShell(env, clock),
    'surface/describe': describePage(pages),
    'surface/invoke': invokeCapability(pages),
    'dom/element/click': pageAction(pages, 'dom/element/click'),
    'dom/element/style': pageAction(pages, 'dom/element/style'),
    'dom/element/text': pageAction(pages, 'dom/element/text'),
    'storage/local/get': pageAction(pages, 'storage/local/get'),
    'storage/local/set': pageAction(pages, 'storage/local/set'),
  };
}

export function inspect<A extends ActionName>(
  catalog: Catalog,
  { action, params }: Intent<A>,
  context: Context,
): Inspection | Promise<Inspection> {
  return catalog[action](params, context);
}
