import { mkdir, mkdtemp } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { DAY } from '../../../../shared/limits';
import { randomId, sha256 } from '../../../base/digest';
import { entriesIn, statsOf } from '../../../platform/file-probes';
import { followLinks } from '../../../platform/paths';
import { cacheHome } from '../../../platform/user-folders';
import { removeTree } from '../staging/tree';

const REFUSED_KEPT_MS = 14 * DAY;

/** What the sandbox keeps on disk. A command sees none of it but what is mounted for it. */
export class SandboxFolders {
  readonly base: string;
  /** What lasts only while this instance of Reins runs. */
  private readonly running: string;
  private readonly refused: string;
  private cleaned: Promise<unknown> = Promise.resolve();

  constructor(env: NodeJS.ProcessEnv, dataFolder: string) {
    this.base = followLinks(join(cacheHome(env), 'reins-sandbox'));
    this.running = join(this.base, 'running', sha256(dataFolder).slice(0, 16));
    this.refused = join(this.base, 'refused');
  }

  /** Removes what the last run left, after `recover` has seen each folder. */
  open(recover: (folder: string) => Promise<void>): void {
    const inside = (folder: string) => entriesIn(folder).map(({ name }) => join(folder, name));
    const expired = inside(this.refused).filter(
      (path) => Date.now() - (statsOf(path)?.mtimeMs ?? 0) > REFUSED_KEPT_MS,
    );
    this.cleaned = Promise.allSettled([
      ...inside(this.running).map(async (folder) => {
        if (basename(folder).startsWith('stage-')) await recover(folder).finally(() => removeTree(folder));
        else await removeTree(folder);
      }),
      ...expired.map(removeTree),
    ]);
  }

  async make(kind: 'stage' | 'tmp'): Promise<string> {
    await this.cleaned;
    await mkdir(this.running, { recursive: true, mode: 0o700 });
    return mkdtemp(join(this.running, `${kind}-`));
  }

  /** Something of one workspace's that outlasts Reins' runs. Its package cache has no `kind`. */
  lasting(workspaceId: string, kind?: string): string {
    return join(this.base, kind ? `${workspaceId}.${kind}` : workspaceId);
  }

  /** A new name for a folder of copies of what one command had refused or taken back. */
  forRefused(root: string): string {
    return join(this.refused, `${basename(root)}-${randomId()}`);
  }
}
