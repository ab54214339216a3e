import type { ChangeSet, Work } from '../../../../shared/console/history';
import { KiB, MiB } from '../../../../shared/limits';
import type { Block } from '../../../../shared/preview';
import type { Effects } from '../../../../shared/trace';
import type { Db } from '../../../storage/database';
import { Contents } from './contents';
import { named } from '../words';
import { Describer, refsOf } from './describe';
import { type Change, shownPath } from './entry';
import { Journal } from './journal';
import { patchOf } from './patch';
import { commitsOf } from './refs';
import { netOf } from './rewind';
import { select, withoutSlash } from './selection';

/** What goes on an action's trace. */
export interface Observed {
  effects: Effects;
  changes: Block[];
  /** How many files changed, of which `effects` may list only some. */
  count: number;
}

export const ROOM_FOR_DIFFS = 2 * MiB;
/** A trace is kept for good, so it holds only so much. History has the rest. */
const ON_A_TRACE = { files: 2000, others: 100, diffCharacters: 256 * KiB };

/** Tells what history holds. It writes nothing, and does not look at the workspace. */
export class HistoryReader {
  readonly contents: Contents;
  readonly journal: Journal;
  readonly describer: Describer;

  constructor(db: Db, key: Uint8Array) {
    this.contents = new Contents(db, key);
    this.journal = new Journal(db);
    this.describer = new Describer(this.contents);
  }

  changes(work: Work, diffs: 'none' | 'hunks' | 'whole'): ChangeSet | undefined {
    const selection = select(work, this.journal);
    if (!selection) return undefined;
    const { workspace, changes, undone, notes } = selection;
    const net = netOf(changes, this.contents);
    const wanted = work.paths && new Set(work.paths.map(withoutSlash));
    const list = this.describer.list(net, selection).filter(({ unit }) => wanted?.has(unit) ?? true);
    const involved = new Set(changes.map(({ trace }) => trace));
    const doubts = [
      ...new Set(
        selection.actions.flatMap(({ trace, doubt }) => (doubt && involved.has(trace) ? doubt : [])),
      ),
    ];
    const undoers = new Map(undone.map(({ change, by }) => [change.path, by]));
    return {
      root: workspace.root,
      files: this.describer.diffs(
        list,
        diffs === 'none' ? 0 : ROOM_FOR_DIFFS,
        diffs === 'whole' ? Infinity : undefined,
      ),
      refs: refsOf(net),
      commits: changes.flatMap((change) =>
        commitsOf(change, this.contents).map((commit) => ({ ...commit, trace: change.trace })),
      ),
      undone: this.describer
        .list(
          netOf(
            undone.map(({ change }) => change),
            this.contents,
          ),
        )
        .map(({ path, changes: [first] }) => ({ path, by: undoers.get(first?.path ?? '') ?? '' })),
      notes: [
        ...notes,
        ...unheldNote(net),
        ...doubts.map((when) => `Some of this changed ${when}, and may be someone else's.`),
      ],
    };
  }

  patch(work: Work): { root: string; patch: string } | undefined {
    const selection = select(work, this.journal);
    if (!selection) return undefined;
    const list = this.describer.list(netOf(selection.changes, this.contents), selection);
    return { root: selection.workspace.root, patch: patchOf(list, selection.notes, this.describer) };
  }

  observed(trace: string, leftOut: string[], withDiffs: boolean, mostFiles = ON_A_TRACE.files): Observed {
    const net = netOf(this.journal.changesOf(trace), this.contents);
    const list = this.describer.list(net);
    const doubt = list.length > 0 && this.journal.find(trace)?.doubt;
    const gaps = unheldNote(net);
    if (list.length > mostFiles)
      gaps.push(`Only ${mostFiles} of its ${list.length} changes are listed here. History holds them all.`);
    const listed = list.slice(0, mostFiles);

    const changes: Block[] = [];
    let room = withDiffs ? ON_A_TRACE.diffCharacters : 0;
    for (const shown of listed) {
      const blocks = room > 0 ? this.describer.blocks(shown) : [];
      if ((room -= JSON.stringify(blocks).length) > 0) changes.push(...blocks);
    }
    const some = <T>(items: T[]) => (items.length > 0 ? items.slice(0, ON_A_TRACE.others) : undefined);
    const effects = {
      files: listed.map(({ path, change }) => ({ path, change })),
      complete: gaps.length === 0,
      note:
        [...gaps, ...(doubt ? [`These changed ${doubt}, so some may be someone else's.`] : [])].join(' ') ||
        undefined,
      refs: some(refsOf(net)),
      commits: some(net.flatMap((change) => commitsOf(change, this.contents))),
      left_out: some(leftOut.map((path) => `${path}/`)),
    };
    return { effects, changes, count: list.length };
  }
}

function unheldNote(changes: Change[]): string[] {
  const unheld = changes.flatMap((change) => {
    const entry = [change.before, change.after].find((side) => side?.kind === 'unheld');
    return entry ? `${shownPath(change)} (it ${entry.why})` : [];
  });
  return unheld.length > 0 ? [`History does not hold what changed in ${named(unheld, 10)}.`] : [];
}
