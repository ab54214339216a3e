import { resolve } from 'node:path';
import { Pace } from '../../../base/steps';
import { below } from '../../../platform/paths';
import { fromBash } from '../../../platform/shells';
import type { SimpleCommand, Surroundings } from './analysis';
import { realPath, statOf, type Argument, type Folders } from './globs';
import type { Options } from './options';
import { oneLine } from './words';

export type NamedFile = SimpleCommand['files'][number];

const LONGEST_PATH = 4096;
/** These links lead somewhere else for the command than for Reins. */
const PER_PROCESS = /(^|\/)(proc\/[./]*(self|thread-self)|dev\/[./]*fd)\//;

/** What is found while checking one command in one folder: the files that it names, and the first doubt. */
export class Proof {
  readonly files: NamedFile[] = [];
  unproven?: string;
  /** Each doubt so far is about what cannot be known before it runs. */
  likely = true;
  printsHistory = false;
  /** Set once the arguments are understood well enough for `files` to be complete. */
  understood = false;

  constructor(
    readonly surroundings: Surroundings,
    readonly cwd: string,
    readonly folders: Folders,
    readonly pace = new Pace(),
  ) {}

  doubt(reason: string): void {
    // A real doubt says more than a hesitation that came before it.
    if (this.likely) this.unproven = oneLine(reason);
    this.likely = false;
  }

  /** A doubt that a read-only sandbox would remove. */
  hesitate(reason: string): void {
    this.unproven ??= oneLine(reason);
  }

  /** Records a file that a search comes across, and that is guarded or has another name. */
  sweep(absolute: string): void {
    const fault = this.faultOf(absolute, absolute, 'read');
    if (this.surroundings.isGuarded(absolute)) this.files.push({ absolute, use: 'read', swept: true });
    if (fault) this.hesitate(`${absolute} ${fault}.`);
  }

  /** Whether every flag is in the program's table. */
  accepts(program: string, options: Options): boolean {
    this.understood = options.unknown === undefined;
    if (!this.understood) this.doubt(`${program} is not known to be read-only with ${options.unknown}.`);
    return this.understood;
  }

  /** For a pattern or script: were a wildcard to fill it, its other matches would shift into other roles. */
  text(arg: Argument | undefined): string {
    if (arg?.matched) this.doubt(`A wildcard decides what ${arg.text} is used for.`);
    return arg?.text ?? '';
  }

  /** Records a file, and returns where it really is unless that casts doubt. */
  file(path: string, use: NamedFile['use'], { from = this.cwd, redirect = false } = {}): string | undefined {
    if (path === '/dev/null') return undefined;
    const absolute = path.length > LONGEST_PATH ? undefined : realPath(from, path);
    if (absolute !== undefined) this.files.push({ absolute, use, ...(redirect && { redirect }) });
    // A link is guarded by its own name as well as by its target's.
    const link = use === 'name' || absolute === undefined ? undefined : realPath(from, path, false);
    if (link !== undefined && link !== absolute && this.surroundings.isGuarded(link)) {
      this.files.push({ absolute: link, use, ...(redirect && { redirect }) });
      this.doubt(`${path} is a guarded file.`);
    }
    // A rule may name it by a linked folder on its way.
    const written = resolve(from, fromBash(path));
    if (link !== undefined && written !== link) {
      const isGuarded = this.surroundings.isGuarded(written);
      if (isGuarded || use === 'write') this.files.push({ absolute: written, use });
      if (isGuarded) this.doubt(`${path} is a guarded file.`);
    }
    const fault = absolute === undefined ? 'cannot be resolved' : this.faultOf(path, absolute, use);
    if (fault) this.doubt(`${path} ${fault}.`);
    return fault ? undefined : absolute;
  }

  /** For operands, of which a wildcard can give thousands. */
  async eachFile(paths: string[], use: NamedFile['use']): Promise<(string | undefined)[]> {
    return this.pace.map(paths, (path) => this.file(path, use));
  }

  shown(absolute: string): string {
    return below(this.surroundings.root, absolute) ?? absolute;
  }

  private faultOf(path: string, absolute: string, use: NamedFile['use']): string | undefined {
    if (use === 'write') return 'is written';

    if (below(this.surroundings.root, absolute) === undefined || PER_PROCESS.test(path)) {
      return 'is outside the workspace';
    }
    if (use === 'name') return undefined;
    if (this.surroundings.isGuarded(absolute)) return 'is a guarded file';
    const stats = statOf(absolute);
    if (!stats || stats.isDirectory()) return undefined;
    if (!stats.isFile()) return 'is not a regular file';
    return stats.nlink > 1 ? 'has another name, which may be outside the workspace' : undefined;
  }
}
