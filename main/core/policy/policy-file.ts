import { readFileSync, statSync } from 'node:fs';
import { messageOf } from '../../../shared/errors';
import { formatBytes, MiB } from '../../../shared/limits';
import { sha256 } from '../../base/digest';
import type { Cell } from '../../storage/state';
import { parsePolicy, type Problem } from './parse-policy';
import { onlyIn, type FileRule, strictestOf } from './rule';
import { RuleSet } from './rule-set';

const MAX_BYTES = 2 * MiB;

interface Listener {
  /** Records a change of the rules in force, together with `write`. If it throws, they stay. */
  changing(before: readonly FileRule[], after: readonly FileRule[], write: () => void): void;
  reloaded(): void;
}

interface LastGood {
  rules: readonly FileRule[];
  /** The digest of the content that was last accepted whole. */
  accepted?: string;
}

/**
 * The rules in force from one file. What the file tightens applies at once. What it loosens is only
 * `proposed` until `accept`. So a half-saved file never drops a deny, and a repository never grants itself anything.
 */
export class PolicyFile {
  readonly file: string;
  /** Undefined until the file has been good once. */
  inForce?: RuleSet<FileRule>;
  proposed?: { rules: FileRule[]; digest: string };
  problem?: Problem;
  private stamp?: string;

  constructor(
    private readonly source: { file: string; name: string; owner: 'user' | 'repository' },
    private readonly lastGood: Cell<LastGood>,
    private readonly listener: Listener,
  ) {
    this.file = source.file;
    const rules = lastGood.get()?.rules;
    this.inForce = rules && new RuleSet(rules);
  }

  /** Cheap when nothing has changed, so every decision calls it and none waits for a watcher. */
  refresh({ deliberate = false } = {}): void {
    const stamp = stampOf(this.file);
    if (stamp === this.stamp && !deliberate) return;
    const before = [...(this.inForce?.rules ?? [])];
    const read = stamp === 'absent' ? { rules: undefined, digest: 'absent' } : this.read();
    const isUsers = this.source.owner === 'user';
    this.proposed = this.problem = undefined;

    if ('problem' in read) {
      this.problem = read.problem;
    } else if (isUsers && !deliberate && !read.rules && before.some(({ effect }) => effect !== 'allow')) {
      const state = stamp === 'absent' ? 'is missing' : 'holds no list of rules';
      this.problem = { line: 1, message: `The file ${state}. To remove every rule, write "rules: []".` };
    } else if (read.rules || before.length > 0) {
      const { rules = [], digest } = read;
      // A repository's file comes and goes with its branches.
      const next = !isUsers && digest === this.lastGood.get()?.accepted ? rules : strictestOf(before, rules);
      this.enforce(next);
      if (differ(next, rules)) this.proposed = { rules, digest };
    }
    this.stamp = stamp;
    this.listener.reloaded();
  }

  accept(): void {
    if (!this.proposed) return;
    const { rules, digest } = this.proposed;
    this.enforce(rules);
    this.lastGood.set({ rules, accepted: digest });
    this.proposed = undefined;
    this.listener.reloaded();
  }

  private enforce(rules: FileRule[]): void {
    const before = this.inForce?.rules;
    if (JSON.stringify(before) === JSON.stringify(rules)) return;
    const write = () => this.lastGood.set({ ...this.lastGood.get(), rules });
    if (differ(before ?? [], rules)) this.listener.changing(before ?? [], rules, write);
    else write();
    this.inForce = new RuleSet(rules);
  }

  private read(): { rules: FileRule[] | undefined; digest: string } | { problem: Problem } {
    try {
      const stats = statSync(this.file);
      if (!stats.isFile()) throw new Error('It is not a regular file.');
      if (stats.size > MAX_BYTES) throw new Error(`It is over the limit of ${formatBytes(MAX_BYTES)}.`);
      const text = new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(this.file));
      return { ...parsePolicy(text, this.source.name, this.source.owner), digest: sha256(text) };
    } catch (error) {
      return { problem: { line: 1, message: `The file cannot be read. ${messageOf(error)}` } };
    }
  }
}

function stampOf(file: string): string {
  try {
    const stats = statSync(file, { throwIfNoEntry: false });
    return stats ? `${stats.ino}:${stats.size}:${stats.ctimeMs}` : 'absent';
  } catch (error) {
    return messageOf(error);
  }
}

function differ(a: readonly FileRule[], b: readonly FileRule[]): boolean {
  return onlyIn(a, b).length > 0 || onlyIn(b, a).length > 0;
}
