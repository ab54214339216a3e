import { toReinsError } from '../../../shared/errors';
import type { FileChange } from '../../../shared/trace';
import { changeOf, diffBlock } from '../../core/approvals/diff';
import type { Outcome, Operation } from '../../core/gate/executor';
import type { Workspace } from '../../core/sessions/workspaces';
import { joinAsWritten } from '../../platform/paths';
import { removeFile, replaceFile, type Snapshot, stateOf } from '../../platform/snapshots';
import type { Observer } from './observer';

/** One file going from `before` to `after`, and only from `before`. Undefined is no file. */
export interface Edit {
  path: string;
  before: Snapshot | undefined;
  after: Snapshot | undefined;
}

/** Every change that a file tool makes goes through here, and can be undone. */
export class Editor {
  constructor(private readonly observer: Observer) {}

  plan(workspace: Workspace, edits: Edit[], data?: Outcome['data']): Operation {
    const states = edits.map(({ before, after }) => ({ before: stateOf(before), after: stateOf(after) }));
    const real = edits.filter((_, at) => states[at]?.before !== states[at]?.after);
    const files = edits.map(({ path }) => joinAsWritten(workspace.root, path));
    return {
      preview: () => edits.map(({ path, before, after }) => diffBlock(path, before?.bytes, after?.bytes)),
      basis: {
        state: states.map(({ before }) => before).join(),
        files,
      },
      run: async (run) => {
        const watch = await this.observer.watch(workspace, run, { kind: 'tool', named: files });
        try {
          // An edit that could not be undone is not made.
          if (watch.failure) throw toReinsError(watch.failure);
          return { data, ...apply(workspace, real, run.traceId) };
        } finally {
          await watch.end({ diffs: false });
        }
      },
    };
  }
}

/** Removals come last, so a failure in between leaves a moved file in two places rather than none. */
function apply(workspace: Workspace, edits: Edit[], traceId: string): Outcome {
  const files: FileChange[] = [];
  try {
    for (const { path, before, after } of [...edits].sort((a, b) => Number(!a.after) - Number(!b.after))) {
      if (after) replaceFile(workspace, path, before, after, traceId);
      else if (before) removeFile(workspace, path, before);
      files.push({ path, change: changeOf(before, after) });
    }
    return { effects: { files, complete: true } };
  } catch (error) {
    return { data: undefined, effects: { files, complete: true }, error: toReinsError(error) };
  }
}
