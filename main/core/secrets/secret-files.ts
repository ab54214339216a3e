import { statSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as breathe } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import { KiB, MiB, SECOND } from '../../../shared/limits';
import { readableText } from '../../base/text';
import { headOf } from '../../platform/file-probes';
import { below } from '../../platform/paths';
import { isSecretPath } from '../policy/sensitive-paths';
import { formatsIn, holdingsOf, holdsTranslations, PRIVATE_KEY, type Secret } from './file-secrets';
import { FolderSurvey, stampOf } from './folder-survey';

/** `doubtful` is secret unless git tracks it: what is committed was meant to be shared. */
type Verdict = 'secret' | 'doubtful' | 'plain';

/** Of these files below a root, those that git tracks. */
export type Tracked = (root: string, files: string[]) => Promise<string[]>;

interface Watch {
  survey: FolderSurvey;
  tracked: Set<string>;
  /** When the last whole walk ended. */
  walkedAt?: number;
  walking?: Promise<string[]>;
}

/** Names that harmless files have as often as secret ones, so that what they hold decides alone. */
const OFTEN_HARMLESS = /(^|\/)(auth\.(json|ya?ml|toml)|\.env\.(test|testing|ci|defaults))$|\.pem$/i;
/** Whatever these hold may be a secret, under any name and however it looks. */
const MADE_FOR_SECRETS = /(^|\/)\.env(\.prod\w*|.*\.local)?$|secret|credential|\.key$/i;
/** A key that is committed here is a sample, without which the tests would not run. */
const FIXTURES = /(^|\/)(tests?|specs?|testdata|_*fixtures_*|__tests__)\//i;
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
/** A glance takes this many steps of the walk, and the rest follows in the background when it is this old. */
const GLANCE_STEPS = 24;
const STALE_MS = 5 * SECOND;
const SLICE_MS = 4;

/** Says which files are secret, by their names and by what they hold. Each one that it looks at teaches the masker. */
export class SecretFiles {
  private readonly verdicts = new LRUCache<string, { stamp: string; verdict: Verdict }>({ max: 50_000 });
  private readonly watches = new LRUCache<string, Watch>({ max: 64 });

  constructor(
    private readonly teach: (secrets: Secret[]) => void,
    private readonly tracked: Tracked,
    private readonly home: string | undefined,
  ) {}

  /** Whether its content is to be kept from agents. Names count from `root` down, if it is below that. */
  isSecret(absolute: string, root?: string): boolean {
    const verdict = this.verdictOn(absolute, root);
    if (verdict !== 'doubtful') return verdict === 'secret';
    return root === undefined || !this.watches.get(root)?.tracked.has(absolute);
  }

  /** Whether its name is reason enough to ask before it is used, unless what it holds clears it. */
  isNamedSecret(absolute: string, root: string): boolean {
    return isSecretPath(nameOf(absolute, root)) && this.verdictOn(absolute, root) !== 'plain';
  }

  /** All secret files in a workspace, as it is now. */
  async in(root: string): Promise<string[]> {
    const watch = this.watchOf(root);
    // A walk that is under way may have passed a folder that has changed since.
    await watch.walking;
    return this.walk(root, watch);
  }

  /** The first walk of a workspace, until it has ended. */
  firstWalk(root: string): Promise<unknown> | undefined {
    const watch = this.watchOf(root);
    return watch.walkedAt === undefined ? this.walk(root, watch) : undefined;
  }

  /** Looks at the nearest folders at once, which in a small workspace is all of them. */
  glance(root: string): void {
    const watch = this.watchOf(root);
    const steps = watch.survey.steps({ hasty: true });
    for (let taken = 0; taken < GLANCE_STEPS; taken++) if (steps.next().done) break;
    if (performance.now() - (watch.walkedAt ?? -Infinity) > STALE_MS) void this.walk(root, watch);
  }

  private walk(root: string, watch: Watch): Promise<string[]> {
    return (watch.walking ??= this.walkAll(root, watch).finally(() => {
      watch.walking = undefined;
      watch.walkedAt = performance.now();
    }));
  }

  private async walkAll(root: string, watch: Watch): Promise<string[]> {
    for (const store of STORES_IN_HOME) if (this.home) this.verdictOn(join(this.home, store), undefined);
    const steps = watch.survey.steps();
    let [step, breathed] = [steps.next(), performance.now()];
    for (; !step.done; step = steps.next()) {
      if (performance.now() - breathed < SLICE_MS) continue;
      await breathe();
      breathed = performance.now();
    }
    const verdictOf = (file: string) => this.verdicts.peek(keyOf(file, root))?.verdict;
    // Every repository has its own settings, which it cannot track, so they are no reason to ask git.
    const doubtful = step.value.filter(
      (file) => verdictOf(file) === 'doubtful' && !file.endsWith(join('.git', 'config')),
    );
    watch.tracked = new Set(doubtful.length > 0 ? await this.tracked(root, doubtful) : []);
    return step.value.filter((file) => verdictOf(file) !== 'plain' && !watch.tracked.has(file));
  }

  private watchOf(root: string): Watch {
    const known = this.watches.get(root);
    if (known) return known;
    const isNamed = (file: string) => isSecretPath(nameOf(file, root));
    const survey = new FolderSurvey(
      root,
      (file) => MAY_HOLD_A_KEY.test(file) || isNamed(file),
      (file) => this.verdictOn(file, root) !== 'plain' || isNamed(file),
    );
    const watch = { survey, tracked: new Set<string>() };
    this.watches.set(root, watch);
    return watch;
  }

  private verdictOn(absolute: string, root: string | undefined): Verdict {
    const name = nameOf(absolute, root);
    const named = isSecretPath(name);
    if (!named && !MAY_HOLD_A_KEY.test(absolute)) return 'plain';
    const stats = fileAt(absolute);
    const key = keyOf(absolute, root);
    if (!stats || (!named && stats.size > LARGEST_UNNAMED)) {
      this.verdicts.delete(key);
      return named && !holdsTranslations(name) ? 'secret' : 'plain';
    }
    const [stamp, known] = [stampOf(stats), this.verdicts.get(key)];
    if (known && known.stamp === stamp) return known.verdict;

    const bytes = headOf(absolute, Math.min(stats.size, LARGEST_READ));
    const text = bytes && readableText(bytes);
    const verdict = named
      ? this.judgeNamed(name, text, stats.size <= LARGEST_READ)
      : this.judgeUnnamed(name, text);
    this.verdicts.set(key, { stamp: stamp ?? '', verdict });
    return verdict;
  }

  private judgeNamed(name: string, text: string | undefined, isWhole: boolean): Verdict {
    if (text === undefined) return 'secret';
    const { secrets, harmless, onlySettings } = holdingsOf(name, text);
    const plain = harmless && isWhole && (OFTEN_HARMLESS.test(name) || holdsTranslations(name));
    if (plain) return 'plain';
    this.teach(secrets);
    if (isWhole && FIXTURES.test(name) && secrets.length > 0 && secrets.every(isKey)) return 'doubtful';
    const isClear = secrets.length === 0 && (onlySettings || !MADE_FOR_SECRETS.test(name));
    return harmless && isWhole && isClear ? 'doubtful' : 'secret';
  }

  private judgeUnnamed(name: string, text = ''): Verdict {
    const secrets = formatsIn(text);
    this.teach(secrets);
    if (secrets.some(isKey) && !FIXTURES.test(name)) return 'secret';
    return secrets.length > 0 ? 'doubtful' : 'plain';
  }
}

const isKey = ({ name }: Secret) => name === PRIVATE_KEY;

const nameOf = (absolute: string, root: string | undefined) => (root && below(root, absolute)) ?? absolute;

/** The same file can have a secret's name from one root, and not from another. */
const keyOf = (absolute: string, root: string | undefined) => `${nameOf(absolute, root).length}:${absolute}`;

function fileAt(path: string) {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats?.isFile() ? stats : undefined;
  } catch {
    return undefined;
  }
}
