import { join } from 'node:path';
import type { ActionName, RunnableName } from '../../shared/actions';
import type { Clock } from '../../shared/clock';
import { ReinsError } from '../../shared/errors';
import type { Intent } from '../../shared/intent';
import type { Pages } from '../pages/pages';
import type { Redactor } from '../secrets/redactor';
import { undoFiles } from './changes/undo';
import type { UndoStore } from './changes/undo-store';
import { databaseQuery } from './database/database-query';
import type { Databases } from './database/databases';
import type { Delegates } from './delegates/delegates';
import type { Context, Executor, Inspection } from './executor';
import { deleteFile } from './files/delete-file';
import { Editor } from './files/editor';
import { listFiles } from './files/list-files';
import { moveFile } from './files/move-file';
import { patchFile } from './files/patch-file';
import { readFile } from './files/read-file';
import type { FileScope } from './files/scope';
import { searchFiles } from './files/search-files';
import { writeFile } from './files/write-file';
import { httpRequest } from './http/http-request';
import type { Origins } from './http/origins';
import { callTool } from './mcp/call-tool';
import type { Servers } from './mcp/servers';
import { listNotes, readNote, saveNote, searchNotes } from './memory/memory-tools';
import type { Notes } from './memory/notes';
import { showNotification } from './notification/show';
import { describePage } from './pages/describe-page';
import { invokeCapability, pageAction } from './pages/invoke-capability';
import type { Plans } from './plan/plans';
import { runScript } from './script/run-script';
import type { Shell } from './shell/shell';
import type { Skills } from './skills/skills';
import type { Merger } from './worktrees/merger';
import { discardWorktree, finishWorktree, listWorktrees, openWorktrees } from './worktrees/worktree-tools';
import type { Worktree, Worktrees } from './worktrees/worktrees';

export type Catalog = { [A in ActionName]?: Executor<A> };

interface Services {
  scope: FileScope;
  undo: UndoStore;
  redactor: Redactor;
  shell: Shell;
  clock: Clock;
  pages: Pages;
  servers: Servers;
  plans: Plans;
  delegates: Delegates;
  worktrees: Worktrees;
  merger: Merger;
  notes: Notes;
  skills: Skills;
  announceSealed: (worktree: Worktree, message: string) => void;
  origins: Origins;
  databases: Databases;
  ownPort: () => number;
  buildFolder: string;
  showMessage: (message: { agent: string; text: string }) => void;
}

export function createCatalog(services: Services): Required<Pick<Catalog, RunnableName>> {
  const { scope, undo, redactor, shell, clock, pages, servers, plans, delegates, worktrees, notes } =
    services;
  const editor = new Editor(undo);
  return {
    'tool/file/read': readFile(scope, redactor),
    'tool/file/list': listFiles(scope),
    'tool/file/write': writeFile(scope, editor),
    'tool/file/patch': patchFile(scope, editor),
    'tool/file/search': searchFiles(scope, redactor, clock),
    'tool/file/move': moveFile(scope, editor),
    'tool/file/delete': deleteFile(scope, editor),
    'tool/file/undo': undoFiles(undo, editor),
    ...shell.executors,
    'tool/script/run': runScript(join(services.buildFolder, 'main', 'script-worker.cjs'), clock),
    'tool/plan/read': plans.read,
    'tool/plan/write': plans.write,
    'tool/plan/exit': plans.exit,
    'tool/delegate/open': delegates.open,
    'tool/delegate/close': delegates.close,
    'tool/worktree/open': openWorktrees(worktrees),
    'tool/worktree/list': listWorktrees(worktrees),
    'tool/worktree/finish': finishWorktree(worktrees, redactor, services.announceSealed),
    'tool/worktree/merge': services.merger.merge,
    'tool/worktree/discard': discardWorktree(worktrees),
    'tool/memory/save': saveNote(notes, redactor),
    'tool/memory/list': listNotes(notes, redactor),
    'tool/memory/read': readNote(notes),
    'tool/memory/search': searchNotes(notes, redactor),
    'tool/skill/read': services.skills.read,
    'http/request': httpRequest(services),
    'database/query': databaseQuery(services.databases),
    'notification/show': showNotification(services.showMessage, redactor, clock),
    'mcp/tool/call': callTool(servers, redactor, clock),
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
  const executor: Catalog[A] = catalog[action];
  if (!executor)
    throw new ReinsError(
      'UNSUPPORTED',
      `${action} describes what a client does with its own tools. Reins does not run it.`,
    );
  return executor(params, context);
}
