import { readFileSync, statSync } from 'node:fs';
import { messageOf } from '../../shared/errors';
import { formatBytes, MiB } from '../../shared/limits';
import type { Cell } from '../store/state';
import { type Parsed, parsePolicy, type Problem } from './parse-policy';
import { type Rule, strictestOf } from './rule';
import { RuleSet } from './rule-set';

const MAX_BYTES = 2 * MiB;

export interface PolicyListener {
  /** Called before the rules in force change. If it throws, they stay. */
  changing(before: readonly Rule[], after: readonly Rule[]): void;
  reloaded(policy: PolicyFile): void;
}

/**
 * The rules in force from one file. What the file tightens applies at once. What it loosens is only
 * `proposed` until `accept`, which is how a half-saved file never drops a deny.
 */
export class PolicyFile {
  /** Undefined when the file is broken and has never been good. */
  inForce?: RuleSet;
  proposed?: Rule[];
  problem?: Problem;
  private stamp?: string;

  constructor(
    readonly file: string,
    private readonly source: string,
    private readonly lastGood: Cell<readonly Rule[]>,
    private readonly listener: PolicyListener,
  ) {
    const rules = lastGood.get();
    this.inForce = rules && new RuleSet(rules);
  }

  /** Cheap when nothing has changed, so every decision calls it and none waits for a watcher. */
  refresh(): void {
    const stamp = stampOf(this.file);
    if (stamp === this.stamp) return;
    const before = [...(this.inForce?.rules ?? [])];
    const parsed = stamp === 'absent' ? { rules: undefined } : this.read();
    this.proposed = this.problem = undefined;

    if ('problem' in parsed) {
      this.problem = parsed.problem;
    } else if (!parsed.rules && before.some(({ effect }) => effect !== 'allow')) {
      const state = stamp === 'absent' ? 'is missing' : 'holds no list of rules';
      this.problem = { line: 1, message: `The file ${state}. To remove every rule, write "rules: []".` };
    } else {
      const written = parsed.rules ?? [];
      const safe = strictestOf(before, written);
      // A file that was never created is not a last good version for a broken one to fall back on.
      if (parsed.rules || before.length > 0) this.enforce(safe);
      if (idsOf(safe) !== idsOf(written)) this.proposed = written;
    }
    this.stamp = stamp;
    this.listener.reloaded(this);
  }

  accept(): void {
    if (!this.proposed) return;
    this.enforce(this.proposed);
    this.proposed = undefined;
    this.listener.reloaded(this);
  }

  private enforce(rules: Rule[]): void {
    const before = this.inForce?.rules;
    if (JSON.stringify(before) === JSON.stringify(rules)) return;
    if (idsOf(before ?? []) !== idsOf(rules)) this.listener.changing(before ?? [], rules);
    this.lastGood.set(rules);
    this.inForce = new RuleSet(rules);
  }

  private read(): Parsed {
    try {
      const stats = statSync(this.file);
      if (!stats.isFile()) throw new Error('It is not a regular file.');
      if (stats.size > MAX_BYTES) throw new Error(`It is over the limit of ${formatBytes(MAX_BYTES)}.`);
      return parsePolicy(
        new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(this.file)),
        this.source,
      );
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

function idsOf(rules: readonly Rule[]): string {
  return [...new Set(rules.map(({ id }) => id))].sort().join();
}
