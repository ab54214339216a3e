import { lstatSync } from 'node:fs';
import { messageOf, toReinsError } from '../../../shared/errors';
import { MiB } from '../../../shared/limits';
import type { Effects } from '../../../shared/trace';
import { changeOf } from '../../core/approvals/diff';
import type { Outcome } from '../../core/gate/executor';
import type { Workspace } from '../../core/sessions/workspaces';
import { Git } from '../../platform/git';
import { joinAsWritten } from '../../platform/paths';
import { readSnapshot, type Snapshot, stateOf } from '../../platform/snapshots';
import type { Toolchain } from '../../platform/toolchain';
import { committedFiles } from './committed';
import { stampOf, type Survey, surveyFolder, surveyRepository } from './survey';
import type { Undoable, UndoEntry, UndoStore } from './undo-store';

const MOST_CHANGES = 2000;
const MOST_COPIED = { files: 2000, bytes: 64 * MiB };
/** File times come from a clock that can lag the real one by a tick. */
const CLOCK_SLACK_MS = 20;

/** A workspace just before a command. */
interface Baseline {
  survey: Survey;
  /** The content of files that git could not give back. */
  copies: Map<string, Snapshot>;
  takenAt: number;
  repository?: { git: Git; prefix: string };
}

/** Finds what really changed while a command ran, and keeps what is needed to undo it. */
export class Observer {
  constructor(
    private readonly toolchain: Toolchain,
    private readonly undo: UndoStore,
    private readonly env: NodeJS.ProcessEnv,
  ) {}

  /** A failure to observe makes the effects unknown. It never hides the command's own outcome. */
  async around(workspace: Workspace, traceId: string, run: () => Promise<Outcome>): Promise<Outcome> {
    const baseline = this.baseline(workspace);
    await baseline.catch(() => {});
    // A command gives up its lock while a person is asked about a host, so others may change files meanwhile.
    const byOthers = new Map<string, string>();
    const note = (kept: Undoable) => {
      if (kept.workspace.root === workspace.root)
        for (const { path, after } of kept.entries) byOthers.set(path, after);
    };
    this.undo.events.on('kept', note);
    const outcome = await run().catch((error: unknown) => ({ error: toReinsError(error) }));
    try {
      return { ...outcome, effects: await this.effectsSince(await baseline, workspace, traceId, byOthers) };
    } catch (error) {
      return {
        ...outcome,
        effects: { files: [], complete: false, note: `Reins could not look: ${messageOf(error)}` },
      };
    } finally {
      this.undo.events.off('kept', note);
    }
  }

  private async baseline(workspace: Workspace): Promise<Baseline> {
    const git = await Git.open(this.toolchain, workspace.root, this.env);
    const prefix = await git?.text(['rev-parse', '--show-prefix']).catch(() => undefined);
    const tracked = git && prefix !== undefined && (await surveyRepository(git, prefix));
    const survey = tracked || (await surveyFolder(workspace.root));
    const uncommitted = tracked ? [...survey.files.keys()].filter((path) => !survey.ignored.has(path)) : [];
    return {
      survey,
      copies: copiesOf(workspace, uncommitted),
      takenAt: Date.now(),
      repository: tracked ? { git, prefix } : undefined,
    };
  }

  private async effectsSince(
    before: Baseline,
    workspace: Workspace,
    traceId: string,
    byOthers: Map<string, string>,
  ): Promise<Effects> {
    const { repository } = before;
    const after =
      (repository && (await surveyRepository(repository.git, repository.prefix))) ??
      (await surveyFolder(workspace.root));
    const suspects = await suspectsOf(before, after, workspace.root);
    const entries = (await entriesFor(before, workspace, suspects.slice(0, MOST_CHANGES))).filter(
      ({ path, after }) => byOthers.get(path) !== after,
    );

    const notes = [];
    if (suspects.length > MOST_CHANGES)
      notes.push(`Only ${MOST_CHANGES} of about ${suspects.length} changed files are listed.`);
    const folders = new Set([...before.survey.unentered.keys(), ...after.unentered.keys()]);
    const touched = [...folders].filter(
      (folder) => before.survey.unentered.get(folder) !== after.unentered.get(folder),
    );
    if (touched.length > 0)
      notes.push(`Something changed in ${touched.slice(0, 10).join(', ')}, which Reins does not look into.`);
    try {
      if (entries.length > 0) this.undo.keep(traceId, { workspace, by: 'command', entries });
    } catch (error) {
      notes.push(`Nothing could be kept for undo. ${toReinsError(error).message}`);
    }
    const files = entries.map(({ path, change }) => ({ path, change }));
    return notes.length === 0 ? { files, complete: true } : { files, complete: false, note: notes.join(' ') };
  }
}

function copiesOf(workspace: Workspace, paths: string[]): Map<string, Snapshot> {
  const copies = new Map<string, Snapshot>();
  let room = MOST_COPIED.bytes;
  for (const path of paths.slice(0, MOST_COPIED.files)) {
    const snapshot = snapshotIfPlain(workspace, path);
    if (!snapshot) continue;
    if ((room -= snapshot.bytes.length) < 0) break;
    copies.set(path, snapshot);
  }
  return copies;
}

/** A checkout leaves files looking clean, so what lies between the two HEADs is suspected too. */
async function suspectsOf(
  { survey, repository, takenAt }: Baseline,
  after: Survey,
  root: string,
): Promise<string[]> {
  const [from, to] = [survey.repository?.head, after.repository?.head];
  const listing =
    from && to
      ? ['diff-tree', '-r', '--relative', '--no-renames', from, to]
      : ['ls-tree', '-r', to ?? from ?? ''];
  const moved =
    repository && from !== to ? await repository.git.names([...listing, '--name-only', '-z']) : [];
  return [...new Set([...survey.files.keys(), ...after.files.keys(), ...moved])].sort().filter((path) => {
    const stamp = after.files.get(path) ?? stampOf(root, path);
    if (survey.files.has(path)) return survey.files.get(path) !== stamp;
    return stamp === undefined || lstatSync(joinAsWritten(root, path)).ctimeMs >= takenAt - CLOCK_SLACK_MS;
  });
}

async function entriesFor(
  { survey, copies, repository }: Baseline,
  workspace: Workspace,
  paths: string[],
): Promise<UndoEntry[]> {
  const commit = survey.repository?.head;
  const wereClean = new Set(paths.filter((path) => !survey.files.has(path)));
  const committed =
    repository && commit && wereClean.size > 0
      ? await committedFiles(
          repository.git,
          { commit, prefix: repository.prefix },
          wereClean,
          MOST_COPIED.bytes,
        )
      : undefined;
  const unentered = [...survey.unentered.keys()];

  return paths.flatMap((path) => {
    const now = snapshotIfPlain(workspace, path);
    const exists = stampOf(workspace.root, path) !== undefined;
    // In a folder that was not entered, a file may have been there all along, and undoing must not delete it.
    const existed =
      survey.files.get(path) !== undefined ||
      committed?.has(path) ||
      unentered.some((folder) => path.startsWith(folder));
    const before = copies.get(path) ?? withModeOf(now, committed?.get(path));
    if ((!existed && !exists) || (before && now && stateOf(before) === stateOf(now))) return [];
    const change = changeOf(existed || undefined, exists || undefined);
    return [{ path, change, before, after: exists && !now ? 'not a plain file' : stateOf(now) }];
  });
}

/** Git remembers only whether a file could be run. The rest of its mode is taken to be as it is now. */
function withModeOf(now: Snapshot | undefined, committed: Snapshot | undefined): Snapshot | undefined {
  if (!now || !committed) return committed;
  const sameKind = Boolean(now.mode & 0o100) === Boolean(committed.mode & 0o100);
  return {
    ...committed,
    owner: now.owner,
    mode: sameKind ? now.mode : (now.mode & ~0o111) | (committed.mode & 0o111),
  };
}

function snapshotIfPlain(workspace: Workspace, path: string): Snapshot | undefined {
  try {
    return readSnapshot(workspace, path);
  } catch {
    return undefined;
  }
}
