import { mkdtemp, realpath } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** An empty folder that only this user can enter, with no links in its path. */
export const newFolder = async () => realpath(await mkdtemp(join(tmpdir(), 'reins-')));

/** What undoes each step of setting a sandbox up. They run in reverse. */
export class CleanUp {
  readonly steps: (() => unknown)[] = [];

  /** A failure to clean up must not hide how the command went, or stop the rest of the cleaning. */
  readonly run = async (): Promise<void> => {
    for (const step of this.steps.splice(0).reverse())
      await Promise.resolve()
        .then(step)
        .catch(() => {});
  };
}
