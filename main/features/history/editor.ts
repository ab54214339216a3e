import { ReinsError, toReinsError } from '../../../shared/errors';
import type { FileChange } from '../../../shared/trace';
import { countMasks } from '../../core/secrets/redactor';
import type { Workspace } from '../../core/sessions/workspaces';
import type { UndoStore } from './undo-store';
import type { Outcome, Operation } from '../../core/gate/executor';
import { changeOf, diffBlock } from '../../core/approvals/diff';
import {
  assertFits,
  discardDraft,
  NEW_FILE_MODE,
  removeFile,
  replaceFile,
  type Snapshot,
  stateOf,
} from '../../platform/snapshots';
import { joinAsWritten } from '../../platform/paths';

/** One file going from `before` to `after`, and only from `before`. Undefined is no file. */
export interface Edit {
  path: string;
  before: Snapshot | undefined;
  after: Snapshot | undefined;
}

/** The edit that gives a file new content and leaves the rest of it alone. */
export function rewriting(path: string, before: Snapshot | undefined, bytes: Buffer): Edit {
  assertFits(path, bytes.length);
  // Replacing a file needs only the folder's permission, which would slip past a read-only mark.
  if (before && !(before.mode & 0o222)) throw new ReinsError('ACCESS_DENIED', `${path} is marked read-only.`);
  if (countMasks(bytes.toString('latin1')) > countMasks(before?.bytes.toString('latin1') ?? '')) {
    throw new ReinsError(
      'MASKED_TEXT',
      'The text holds a mask in place of a secret, which writing would destroy. Patch around it.',
    );
  }
  return { path, before, after: { mode: NEW_FILE_MODE, ...before, bytes } };
}

/** Every change that a file tool makes goes through here, and can be undone. */
export class Editor {
  constructor(private readonly undo: UndoStore) {}

  plan(workspace: Workspace, edits: Edit[], data?: Outcome['data']): Operation {
    const states = edits.map(({ before, after }) => ({ before: stateOf(before), after: stateOf(after) }));
    const real = edits.filter((_, at) => states[at]?.before !== states[at]?.after);
    return {
      preview: () => edits.map(({ path, before, after }) => diffBlock(path, before?.bytes, after?.bytes)),
      basis: {
        state: states.map(({ before }) => before).join(),
        files: edits.map(({ path }) => joinAsWritten(workspace.root, path)),
      },
      run: ({ traceId }) => {
        const entries = real.map(({ path, before, after }) => ({
          path,
          change: changeOf(before, after),
          before,
          after: stateOf(after),
        }));
        if (entries.length > 0) this.undo.keep(traceId, { workspace, by: 'tool', entries });
        return { data, ...apply(workspace, real, traceId) };
      },
    };
  }
}

/** What is kept for undo is written first, so it names every file that an interrupted edit could have begun. */
export function tidyAfterCrash(undo: UndoStore, interrupted: string[]): void {
  for (const id of interrupted) {
    const kept = undo.find(id);
    for (const { path } of kept?.entries ?? []) if (kept) discardDraft(kept.workspace, path, id);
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
