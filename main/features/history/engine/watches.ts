import { MINUTE } from '../../../../shared/limits';
import { foldersAbove } from './entry';
import { OUTER_REPOSITORY, unitOf } from './git-paths';
import type { Action, Entered, Journal } from './journal';
import type { WorkspaceFiles } from './workspace-files';

const DOUBTS = {
  background: 'while a command ran in the background',
  long: 'while a command ran for over a minute',
  shared: 'while another session was running a command too',
};

/** Why someone else may have made some of an action's changes. It completes "it changed …". */
export const doubtOf = ({ doubt, state }: Entered) =>
  doubt ?? (state === 'open' ? 'during a call that has not ended' : undefined);

export const isLong = ({ kind, at, waitedMs = 0 }: Entered, now: number) =>
  kind === 'command' && now - at - waitedMs > MINUTE;

export const isWhole = ({ kind }: Action) => kind === 'command' || kind === 'background';

/** Gives each change that is found to one of the actions that are open, or to none. */
export class Watches {
  constructor(private readonly journal: Journal) {}

  begin(files: WorkspaceFiles, action: Action, now: number): void {
    this.catchUp(files, isWhole(action), action.paths, now);
    this.journal.save(
      { ...action, doubt: action.kind === 'background' ? DOUBTS.background : undefined },
      'open',
      now,
    );
  }

  end(files: WorkspaceFiles, action: Entered, now: number, doubt?: string): void {
    this.catchUp(files, isWhole(action), action.paths, now, action);
    this.close(action.trace, now, doubt ?? (isLong(action, now) ? DOUBTS.long : undefined));
  }

  setWaiting(files: WorkspaceFiles, action: Entered, waiting: boolean, now: number): void {
    this.catchUp(files, true, action.paths, now, action);
    const { waitingSince = now, waitedMs = 0, ...rest } = this.journal.find(action.trace) ?? action;
    this.journal.save(
      { ...rest, waitingSince: waiting ? now : undefined, waitedMs: waitedMs + now - waitingSince },
      'open',
      now,
    );
  }

  close(trace: string, now: number, doubt?: string): void {
    const action = this.journal.find(trace);
    if (action)
      this.journal.save({ ...action, paths: [], plan: undefined, doubt: doubt ?? action.doubt }, 'kept', now);
  }

  /**
   * A change goes to the latest action that named its path. Any other goes to the action that is `ending`, or else
   * to the latest command, and to one in the background only if no other is running.
   */
  catchUp(files: WorkspaceFiles, whole: boolean, paths: string[], now: number, ending?: Action): void {
    const { root } = files.workspace;
    const found = files.survey(whole, paths);
    if (found.length === 0) return;
    const open = this.journal
      .open()
      .filter(({ workspace, waitingSince }) => workspace.root === root && waitingSince === undefined);
    const named = new Map(
      open.flatMap(({ trace, paths }) =>
        paths.flatMap((path) => [path, ...foldersAbove(path)].map((each) => [each, trace] as const)),
      ),
    );
    const commands = open.filter(({ kind }) => kind === 'command');
    const owner =
      open.find(({ trace, kind }) => trace === ending?.trace && kind !== 'background') ??
      commands.at(-1) ??
      open.findLast(({ kind }) => kind === 'background');

    let guessed = false;
    for (const change of found) {
      const isBeyond =
        owner?.workTreeOnly === true && ['.git', OUTER_REPOSITORY].includes(unitOf(change.path));
      const trace = named.get(change.path) ?? (change.learned || isBeyond ? undefined : owner?.trace);
      guessed ||= trace !== undefined && !named.has(change.path);
      this.journal.add(root, trace, change, now);
    }
    if (owner && guessed && commands.some(({ session }) => session !== owner.session))
      this.journal.save({ ...owner, doubt: owner.doubt ?? DOUBTS.shared }, 'open', now);
  }
}
