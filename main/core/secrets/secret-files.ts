import { basename, join } from 'node:path';
import { LRUCache } from 'lru-cache';
import { KiB, MiB, SECOND } from '../../../shared/limits';
import type { Aside } from '../../base/aside';
import { sha256 } from '../../base/digest';
import { atOnce, inTurns, type Steps } from '../../base/steps';
import { onDisk } from '../../platform/byte-names';
import { headOf, statsOfTarget } from '../../platform/file-probes';
import { below, isOnOtherMachine, joinAsWritten, withSlashes } from '../../platform/paths';
import { FolderWalk } from '../folders/folder-walk';
import { isSettled, type Listings, type Look, stampOf } from '../folders/listings';
import { isSecretPath } from '../policy/sensitive-paths';
import { inParts } from './account';
import { holdsTranslations, type Secret } from './file-secrets';
import { JUDGE_FILE, type Verdict } from './file-verdict';

/** Of these files below a root, those that git tracks. */
export type Tracked = (root: string, files: string[]) => Promise<string[]>;

interface Services {
  teach(secret: Secret): void;
  tracked: Tracked;
  aside: Aside;
  listings: Listings;
  home: string | undefined;
}

interface Watch {
  /** It finds the files that could be secret. */
  walk: FolderWalk<string>;
  tracked: Set<string>;
  /** When the last whole walk ended. */
  walkedAt?: number;
  walking?: Promise<string[]>;
  glancing?: Promise<void>;
}

interface Known {
  /** Absent while the file could change again without its time moving. */
  stamp?: string;
  /** Of a file that is slow to judge, so that the same content is judged only once. */
  digest?: string;
  verdict: Verdict;
}

/** Installed packages and caches: large, and their keys are samples. */
const UNSEARCHED = new Set(['node_modules', 'site-packages', '__pycache__', '.cache', '.npm']);
/** Files whose name says nothing, and that are not source code: they are looked into if they are small. */
const MAY_HOLD_A_KEY =
  /\/\.?[^./]+$|\.(txt|json|ya?ml|toml|ini|cfg|conf|config|properties|xml|p8|pk8|asc|priv|private|crt|ovpn|tfvars|bak|backup|old|orig|secret|token)$/i;
const STORES_IN_HOME = [
  '.aws/credentials',
  '.cargo/credentials.toml',
  '.config/gh/hosts.yml',
  '.docker/config.json',
  '.git-credentials',
  '.kube/config',
  '.netrc',
  '.npmrc',
  '.pgpass',
  '.pypirc',
];

const LARGEST_UNNAMED = 32 * KiB;
const LARGEST_READ = MiB;
/** A glance looks at this many folders and files, and the rest follows in the background when it is this old. */
const GLANCE_STEPS = 24;
const STALE_MS = 5 * SECOND;

/** Says which files are secret, by their names and by what they hold. Each one that it looks at teaches the masker. */
export class SecretFiles {
  private readonly verdicts = new LRUCache<string, Known>({ max: 50_000 });
  private readonly watches = new LRUCache<string, Watch>({ max: 64 });

  constructor(private readonly services: Services) {}

  /** Whether its content is to be kept from agents. Names count from `root` down, if it is below that. */
  isSecret(absolute: string, root?: string): boolean {
    const verdict = atOnce(this.verdictOn(absolute, root));
    if (verdict !== 'doubtful') return verdict === 'secret';
    return root === undefined || !this.watches.get(root)?.tracked.has(absolute);
  }

  /** Whether its name is reason enough to ask before it is used, unless what it holds clears it. */
  isNamedSecret(absolute: string, root: string): boolean {
    return isSecretPath(nameOf(absolute, root)) && atOnce(this.verdictOn(absolute, root)) !== 'plain';
  }

  /** All secret files in a workspace, as it is now. Folders that `look` has seen are not read again. */
  in(root: string, look?: Look): Promise<string[]> {
    const watch = this.watchOf(root);
    // A walk that is under way may have passed a folder that has changed since. All who wait for it share the next
    // one, which therefore cannot rely on what one of them saw before the others came.
    return watch.walking?.then(() => this.walk(root, watch)) ?? this.walk(root, watch, look);
  }

  /** The first walk of a workspace, until it has ended. */
  firstWalk(root: string): Promise<unknown> | undefined {
    const watch = this.watchOf(root);
    return watch.walkedAt === undefined ? this.walk(root, watch) : undefined;
  }

  /**
   * Looks at the nearest folders, which in a small workspace is all of them, and at the `named` files. It gives a
   * promise only if that could not be done at once: before the first walk has ended, or when something large has changed.
   */
  glance(root: string, named: string[] = []): Promise<void> | undefined {
    const watch = this.watchOf(root);
    const earlier = this.firstWalk(root) ?? watch.glancing;
    if (earlier) return earlier.then(() => this.glance(root, named));
    const glancing = inTurns(this.nearest(root, watch));
    const atNamed = () => (named.length > 0 && inTurns(this.each(named, root))) || undefined;
    if (!glancing) return atNamed();
    watch.glancing = glancing.finally(() => (watch.glancing = undefined));
    return watch.glancing.then(atNamed);
  }

  /** For a caller that cannot wait. */
  glanceAtOnce(root: string): void {
    atOnce(this.nearest(root, this.watchOf(root)));
  }

  private *nearest(root: string, watch: Watch): Steps<undefined> {
    const folders = [root];
    let left = GLANCE_STEPS;
    for (const folder of folders) {
      if (left-- <= 0) break;
      const { found, inner } = yield* watch.walk.glanceAt(folder);
      for (const file of found) {
        if (left-- <= 0) break;
        yield* this.lookAt(file, root, found);
      }
      folders.push(...inner.slice(0, GLANCE_STEPS));
    }
    // A walk that fails is tried again by the next action, and told to one that needs it.
    if (performance.now() - (watch.walkedAt ?? -Infinity) > STALE_MS) this.walk(root, watch).catch(() => {});
  }

  private *each(files: string[], root: string | undefined): Steps<undefined> {
    for (const file of files) yield void (yield* this.verdictOn(file, root));
  }

  private walk(root: string, watch: Watch, look?: Look): Promise<string[]> {
    return (watch.walking ??= this.walkAll(root, watch, look).finally(() => (watch.walking = undefined)));
  }

  private async walkAll(root: string, watch: Watch, look?: Look): Promise<string[]> {
    const verdicts = await inTurns(this.verdictsIn(root, watch, look));
    const files = [...verdicts.keys()];
    // Every repository has its own settings, which it cannot track, so they are no reason to ask git.
    const doubtful = files.filter(
      (file) => verdicts.get(file) === 'doubtful' && !file.endsWith(join('.git', 'config')),
    );
    watch.tracked = new Set(doubtful.length > 0 ? await this.services.tracked(root, doubtful) : []);
    watch.walkedAt = performance.now();
    return files.filter((file) => !watch.tracked.has(file));
  }

  /** Of all files that are not plain. */
  private *verdictsIn(root: string, watch: Watch, look?: Look): Steps<Map<string, Verdict>> {
    const { home } = this.services;
    yield* this.each(home ? STORES_IN_HOME.map((store) => join(home, store)) : [], undefined);
    const verdicts = new Map<string, Verdict>();
    for (const { found } of (yield* watch.walk.all(look)).folders) {
      for (const file of found) {
        const verdict = yield* this.lookAt(file, root, found);
        if (verdict !== 'plain') verdicts.set(file, verdict);
        yield;
      }
    }
    return verdicts;
  }

  /** A plain file with an ordinary name leaves `found`, and is looked at again only when its folder changes. */
  private *lookAt(file: string, root: string, found: Set<string>): Steps<Verdict> {
    const verdict = yield* this.verdictOn(file, root);
    if (verdict === 'plain' && !isSecretPath(nameOf(file, root))) found.delete(file);
    return verdict;
  }

  private watchOf(root: string): Watch {
    const known = this.watches.get(root);
    if (known) return known;
    const walk = new FolderWalk<string>(this.services.listings, root, (path, kind) => {
      if (kind !== 'folder')
        return MAY_HOLD_A_KEY.test(withSlashes(path)) || isSecretPath(nameOf(path, root))
          ? { found: path }
          : {};
      const name = basename(path);
      return name === '.git' ? { found: joinAsWritten(path, 'config') } : { enters: !UNSEARCHED.has(name) };
    });
    const watch = { walk, tracked: new Set<string>() };
    this.watches.set(root, watch);
    return watch;
  }

  private *verdictOn(absolute: string, root: string | undefined): Steps<Verdict> {
    const name = nameOf(absolute, root);
    const named = isSecretPath(name);
    if (!named && !MAY_HOLD_A_KEY.test(withSlashes(absolute))) return 'plain';
    const stats = root !== undefined && isOnOtherMachine(root, absolute) ? undefined : fileAt(absolute);
    // The same file can have a secret's name from one root, and not from another.
    const key = `${name.length}:${absolute}`;
    if (!stats || (!named && stats.size > LARGEST_UNNAMED)) {
      this.verdicts.delete(key);
      return named && !holdsTranslations(name) ? 'secret' : 'plain';
    }
    const [stamp, known] = [isSettled(stats) ? stampOf(stats) : undefined, this.verdicts.get(key)];
    if (stamp !== undefined && known?.stamp === stamp) return known.verdict;

    const bytes = headOf(onDisk(absolute), Math.min(stats.size, LARGEST_READ));
    const digest = bytes && bytes.length > LARGEST_UNNAMED ? `${stats.size}:${sha256(bytes)}` : undefined;
    let verdict: Verdict = named ? 'secret' : 'plain';
    if (digest !== undefined && known?.digest === digest) verdict = known.verdict;
    else if (bytes) verdict = yield* this.learnFrom(name, bytes, stats.size <= LARGEST_READ);
    this.verdicts.set(key, { stamp, digest, verdict });
    return verdict;
  }

  private *learnFrom(name: string, bytes: Buffer, isWhole: boolean): Steps<Verdict> {
    const { verdict, secrets } = yield* this.services.aside.step(JUDGE_FILE, [name, bytes, isWhole]);
    for (const secret of inParts(secrets)) yield void this.services.teach(secret);
    return verdict;
  }
}

const nameOf = (absolute: string, root: string | undefined) =>
  (root && below(root, absolute)) ?? withSlashes(absolute);

function fileAt(path: string) {
  const stats = statsOfTarget(onDisk(path));
  return stats?.isFile() ? stats : undefined;
}
