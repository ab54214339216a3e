import { readFileSync, statSync } from 'node:fs';
import { messageOf } from '../../../shared/errors';
import { formatBytes, KiB, MiB } from '../../../shared/limits';
import { type Aside, job } from '../../base/aside';
import { sha256 } from '../../base/digest';
import { atOnce, inTurns, nextTurn, type Steps } from '../../base/steps';
import type { Cell } from '../../storage/state';
import { parsePolicy, type Problem } from './parse-policy';
import { onlyIn, type FileRule, strictestOf } from './rule';
import { RuleSet } from './rule-set';

const MAX_BYTES = 2 * MiB;
/** YAML is slow to read: this much takes about 10 ms, and its braces and examples can make that longer. */
export const LARGEST_READ_IN_PLACE = 4 * KiB;

export const PARSE_POLICY = job('parse a policy', parsePolicy);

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
  /** Set once what was stored by an earlier run has been read. */
  private stored?: Pick<LastGood, 'accepted'>;
  private loading?: Promise<void>;

  constructor(
    private readonly source: { file: string; name: string; owner: 'user' | 'repository' },
    private readonly lastGood: Cell<LastGood>,
    private readonly listener: Listener,
    private readonly aside: Aside,
  ) {
    this.file = source.file;
  }

  /** Cheap when nothing has changed, so every decision calls it and none waits for a watcher. */
  refresh({ deliberate = false } = {}): void {
    if (deliberate || stampOf(this.file) !== this.stamp) atOnce(this.load(deliberate));
  }

  /** The same for a caller that can wait. It gives a promise only while a large file is being read. */
  catchUp(): Promise<void> | undefined {
    if (this.loading) return this.loading.then(() => this.catchUp());
    if (stampOf(this.file) === this.stamp) return undefined;
    // Recording a large change takes up a turn, which those who wait for it must not add to.
    this.loading = inTurns(this.load(false))
      ?.then(nextTurn)
      .finally(() => (this.loading = undefined));
    return this.loading?.then(() => this.catchUp());
  }

  accept(): void {
    if (!this.proposed) return;
    const { rules, digest } = this.proposed;
    this.enforce(atOnce(this.compiled(rules)));
    this.lastGood.set({ rules, accepted: digest });
    this.stored = { accepted: digest };
    this.proposed = undefined;
    this.listener.reloaded();
  }

  private *load(deliberate: boolean): Steps<undefined> {
    if (!this.stored) yield* this.restore();
    const stamp = stampOf(this.file);
    const [{ inForce, stored }, stampBefore] = [this, this.stamp];
    const before = [...(inForce?.rules ?? [])];
    const read = stamp === 'absent' ? { rules: undefined, digest: 'absent' } : yield* this.read();
    const isUsers = this.source.owner === 'user';
    let problem: Problem | undefined;
    let proposed: PolicyFile['proposed'];
    let next: RuleSet<FileRule> | undefined;

    if ('problem' in read) {
      problem = read.problem;
    } else if (isUsers && !deliberate && !read.rules && before.some(({ effect }) => effect !== 'allow')) {
      const state = stamp === 'absent' ? 'is missing' : 'holds no list of rules';
      problem = { line: 1, message: `The file ${state}. To remove every rule, write "rules: []".` };
    } else if (read.rules || before.length > 0) {
      const { rules = [], digest } = read;
      // A repository's file comes and goes with its branches.
      next = yield* this.compiled(
        !isUsers && digest === stored?.accepted ? rules : strictestOf(before, rules),
      );
      if (differ(next.rules, rules)) proposed = { rules, digest };
      yield;
    }

    // A caller that could not wait has loaded or accepted something meanwhile, which this must not undo.
    if (this.inForce !== inForce || this.stored !== stored || this.stamp !== stampBefore) return;
    this.proposed = this.problem = undefined;
    if (next) this.enforce(next);
    [this.proposed, this.problem, this.stamp] = [proposed, problem, stamp];
    this.listener.reloaded();
  }

  private *restore(): Steps {
    const { rules, accepted } = this.lastGood.get() ?? {};
    const inForce = rules && (yield* RuleSet.inSteps(rules));
    if (!this.stored) [this.inForce, this.stored] = [inForce, { accepted }];
  }

  private *compiled(rules: FileRule[]): Steps<RuleSet<FileRule>> {
    const { inForce } = this;
    let isSame = inForce?.rules.length === rules.length;
    for (let at = 0; isSame && at < rules.length; at++)
      yield void (isSame = JSON.stringify(rules[at]) === JSON.stringify(inForce?.rules[at]));
    return inForce && isSame ? inForce : yield* RuleSet.inSteps(rules);
  }

  private enforce(next: RuleSet<FileRule>): void {
    if (next === this.inForce) return;
    const [before, { rules }] = [this.inForce?.rules ?? [], next];
    const write = () => this.lastGood.set({ ...this.stored, rules });
    if (differ(before, rules)) this.listener.changing(before, rules, write);
    else write();
    this.inForce = next;
  }

  private *read(): Steps<{ rules: FileRule[] | undefined; digest: string } | { problem: Problem }> {
    const { name, owner } = this.source;
    try {
      const stats = statSync(this.file);
      if (!stats.isFile()) throw new Error('It is not a regular file.');
      if (stats.size > MAX_BYTES) throw new Error(`It is over the limit of ${formatBytes(MAX_BYTES)}.`);
      const text = new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(this.file));
      const parsed = yield* this.aside.step(
        PARSE_POLICY,
        [text, name, owner],
        text.length > LARGEST_READ_IN_PLACE,
      );
      return { ...parsed, digest: sha256(text) };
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
