import { join } from 'node:path';
import type { ActionName, RunnableName } from '../../../shared/actions';
import type { Clock } from '../../../shared/clock';
import { ReinsError } from '../../../shared/errors';
import type { Intent } from '../../../shared/intent';
import type { Pages } from '../../features/pages/gateway/pages';
import type { Redactor } from '../secrets/redactor';
import { undoFiles } from '../../features/history/undo';
import type { UndoStore } from '../../features/history/undo-store';
import { databaseQuery } from '../../features/database/database-query';
import type { Databases } from '../../features/database/databases';
import type { Delegates } from '../../features/delegates/delegates';
import type { Context, Executor, Inspection } from './executor';
import { deleteFile } from '../../features/files/delete-file';
import { Editor } from '../../features/history/editor';
import { listFiles } from '../../features/files/list-files';
import { moveFile } from '../../features/files/move-file';
import { patchFile } from '../../features/files/patch-file';
import { readFile } from '../../features/files/read-file';
import type { FileScope } from '../policy/file-scope';
import { searchFiles } from '../../features/files/search-files';
import { writeFile } from '../../features/files/write-file';
import { httpRequest } from '../../features/http/http-request';
import type { Origins } from '../../features/http/origins';
import { callTool } from '../../features/servers/call-tool';
import type { Servers } from '../../features/servers/servers';
import { listNotes, readNote, saveNote, searchNotes } from '../../features/memory/memory-tools';
import type { Notes } from '../../features/memory/notes';
import { showNotification } from '../../features/notifications/show';
import { describePage } from '../../features/pages/describe-page';
import { invokeCapability, pageAction } from '../../features/pages/invoke-capability';
import type { Plans } from '../../features/plans/plans';
import { runScript } from '../../features/scripts/run-script';
import type { Shell } from '../../features/shell/feature';
import type { Skills } from '../../features/skills/skills';
import type { Merger } from '../../features/worktrees/merger';
import {
  discardWorktree,
  finishWorktree,
  listWorktrees,
  openWorktrees,
} from '../../features/worktrees/worktree-tools';
import type { Worktree, Worktrees } from '../../features/worktrees/worktrees';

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
