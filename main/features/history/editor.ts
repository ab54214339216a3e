import { basename } from 'node:path';
import { type ErrorCode, ReinsError, toReinsError } from '../../../shared/errors';
import type { FileChange } from '../../../shared/trace';
import { type Aside, isLarge, job } from '../../base/aside';
import { changeOf, DIFF_BLOCK } from '../../core/approvals/diff';
import type { Listings } from '../../core/folders/listings';
import type { Outcome, Operation } from '../../core/gate/executor';
import type { Workspace } from '../../core/sessions/workspaces';
import { joinAsWritten } from '../../platform/paths';
import { removeFile, replaceFile, respellFile, type Snapshot, stateOf } from '../../platform/snapshots';
import type { Observer } from './observer';

/** One file going from `before` to `after`, and only from `before`. Undefined is no file. */
export interface Edit {
  path: string;
  before: Snapshot | undefined;
  after: Snapshot | undefined;
  /** For a new file: the path that it has now, which the file system takes for the same one. */
  respells?: string;
}

/** Every change that a file tool makes goes through here, and can be undone. */
export class Editor {
  constructor(
    private readonly observer: Observer,
    private readonly aside: Aside,
    private readonly listings: Listings,
  ) {}

  plan(workspace: Workspace, edits: Edit[], data?: Outcome['data']): Operation {
    const real = edits.filter(({ before, after }) => !isSame(before, after));
    const files = edits.map(({ path }) => joinAsWritten(workspace.root, path));
    return {
      preview: () =>
        Promise.all(
          edits.map(({ path, before, after }) =>
            this.aside.run(DIFF_BLOCK, [path, before?.bytes, after?.bytes]),
          ),
        ),
      basis: {
        // Only an approval needs it.
        get state() {
          return edits.map(({ before }) => stateOf(before)).join();
        },
        files,
      },
      run: async (run) => {
        const watch = await this.observer.watch(workspace, run, { kind: 'tool', named: files });
        try {
          // An edit that could not be undone is not made.
          if (watch.failure) throw toReinsError(watch.failure);
          const { done, failure } = await this.apply(workspace, real, run.traceId);
          const effects = { files: done, complete: true };
          if (!failure) return { data, effects };
          return {
            effects,
            error: Object.assign(new ReinsError(failure.code, failure.message), { cause: failure.cause }),
          };
        } finally {
          await watch.end({ diffs: false });
        }
      },
    };
  }

  private apply(workspace: Workspace, edits: Edit[], traceId: string): Applied | Promise<Applied> {
    if (isLarge(edits)) return this.aside.run(APPLY_EDITS, [workspace, edits, traceId], true);
    const work = () => APPLY_EDITS.work(workspace, edits, traceId);
    const [only, another] = edits;
    return only && !another
      ? this.listings.amendedBy(joinAsWritten(workspace.root, only.path), work)
      : work();
  }
}

function isSame(one: Snapshot | undefined, other: Snapshot | undefined): boolean {
  return one && other ? one.mode === other.mode && one.bytes.equals(other.bytes) : one === other;
}

interface Applied {
  done: FileChange[];
  /** As plain data, which can pass between threads. */
  failure?: { code: ErrorCode; message: string; cause: unknown };
}

/** Removals come last, so a failure in between leaves a moved file in two places rather than none. */
export const APPLY_EDITS = job(
  'apply edits',
  (workspace: Workspace, edits: Edit[], traceId: string): Applied => {
    const done: FileChange[] = [];
    try {
      for (const { path, before, after, respells } of [...edits].sort(
        (a, b) => Number(!a.after) - Number(!b.after),
      )) {
        if (after && respells) respellFile(workspace, respells, basename(path), after);
        else if (after) replaceFile(workspace, path, before, after, traceId);
        else if (before && !edits.some((edit) => edit.respells === path)) removeFile(workspace, path, before);
        done.push({ path, change: changeOf(before, after) });
      }
      return { done };
    } catch (error) {
      const { code, message, cause } = toReinsError(error);
      return { done, failure: { code, message, cause } };
    }
  },
);
