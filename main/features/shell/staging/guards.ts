import type { Clock } from '../../../../shared/clock';
import type { Reservation, Restriction } from '../../../platform/sandbox/back-end';
import type { SandboxFolders } from '../sandbox/folders';
import type { Guarding } from './guarding';
import { type Neighbours, Patrol } from './patrol';
import { type Intention, Stage } from './stage';
import { removeTree } from './tree';

/** Keeps one command from changing git's folders and protected files without being judged. */
export interface Guard {
  restrictions: Restriction[];
  reserved: Reservation[];
  /** What it must be able to write to, even outside the workspace. */
  writable?: string[];
  /** What the agent has to be told. */
  notes: string[];
  /** Aborted when the command must be stopped. */
  breached?: AbortSignal;
  /** For when the command starts. `lifted` gives the paths whose covers have been removed from outside. */
  start?(lifted: () => string[]): void;
  /** For when it has ended, or did not start. It throws if what the command did must be taken back. */
  finish(lifted: string[]): Promise<void>;
}

interface Workspace {
  /** Each settles when its foreground command has been judged. */
  stages: Set<Promise<void>>;
  stagesOpened: number;
  patrols: Set<Patrol>;
}

/** The guards of all running commands. Those in one workspace must not take each other's changes for their own. */
export class Guards {
  private readonly workspaces = new Map<string, Workspace>();
  private readonly finishing = new Set<Promise<unknown>>();

  constructor(
    private readonly folders: SandboxFolders,
    private readonly clock: Clock,
  ) {}

  async foreground(given: Omit<Guarding, 'folder'>, intention: Intention): Promise<Guard> {
    const workspace = this.workspaceAt(given.root);
    const folder = await this.folders.make('stage');
    let judged = () => {};
    const open = new Promise<void>((resolve) => (judged = resolve));
    workspace.stages.add(open);
    workspace.stagesOpened++;
    const close = () => {
      workspace.stages.delete(open);
      judged();
      this.later(removeTree(folder));
    };
    const stage = await Stage.open({ ...given, folder }, intention).catch((error: unknown) => {
      close();
      throw error;
    });
    const finish = (lifted: string[]) =>
      stage
        .settle(lifted)
        .then((paths) => workspace.patrols.forEach((patrol) => patrol.accept(paths)))
        .finally(close);
    const { restrictions, reserved, writable } = stage;
    return { restrictions, reserved, writable, notes: [], finish };
  }

  async background(given: Omit<Guarding, 'folder'>): Promise<Guard> {
    const workspace = this.workspaceAt(given.root);
    const folder = await this.folders.make('stage');
    const patrol = await Patrol.open({ ...given, folder }, this.neighboursIn(workspace), this.clock);
    workspace.patrols.add(patrol);
    const { restrictions, reserved, notes, breached } = patrol;
    const finish = async (lifted: string[]) => {
      const { looked, answered } = patrol.finish(lifted);
      this.later(answered.then(() => workspace.patrols.delete(patrol)).then(() => removeTree(folder)));
      // Stopping a command must wait neither for another command nor for a person.
      if (workspace.stages.size === 0) await looked;
    };
    return { restrictions, reserved, notes, breached, start: (lifted) => patrol.start(lifted), finish };
  }

  async close(): Promise<void> {
    await Promise.all(this.finishing);
  }

  private neighboursIn(workspace: Workspace): Neighbours {
    return {
      async whenQuiet(look) {
        for (let seen = -1; seen !== workspace.stagesOpened;) {
          while (workspace.stages.size > 0) await Promise.all(workspace.stages);
          const opened = (seen = workspace.stagesOpened);
          await look(() => workspace.stagesOpened !== opened);
        }
      },
      changed: (paths) => workspace.patrols.forEach((patrol) => patrol.accept(paths)),
    };
  }

  private workspaceAt(root: string): Workspace {
    const workspace = this.workspaces.get(root) ?? { stages: new Set(), stagesOpened: 0, patrols: new Set() };
    this.workspaces.set(root, workspace);
    return workspace;
  }

  /** What cannot be removed now is removed at the next start. */
  private later(work: Promise<unknown>): void {
    const done: Promise<unknown> = work.catch(() => {}).then(() => this.finishing.delete(done));
    this.finishing.add(done);
  }
}
