import { join } from 'node:path';
import { type FSWatcher, watch } from 'chokidar';
import type { Clock } from '../../shared/clock';
import type { PolicyView } from '../../shared/console/rules';
import { ReinsError } from '../../shared/errors';
import type { AuditLog } from '../audit/audit-log';
import type { State } from '../store/state';
import { PolicyFile } from './policy-file';
import { describeRule, type Rule } from './rule';
import type { RuleSet } from './rule-set';

/** How long the user's file must stay unchanged before what it loosens takes effect. */
const SETTLE_MS = { newAllow: 300, droppedRestriction: 2000 };

/** The policy files in force, kept current. */
export class Policies {
  private readonly user: PolicyFile;
  private readonly watcher: FSWatcher;
  private cancelSettling?: () => void;

  constructor(
    dataFolder: string,
    state: State,
    private readonly log: AuditLog,
    private readonly clock: Clock,
    private readonly onChange: () => void,
  ) {
    const file = join(dataFolder, 'policy.yaml');
    this.user = new PolicyFile(file, 'policy.yaml', state.cell('policy'), {
      changing: (before, after) => this.recordChange(file, before, after),
      reloaded: () => this.settle(),
    });
    this.user.refresh();
    this.user.accept();
    // The folder is watched because the file may not exist yet, and editors replace it.
    this.watcher = watch(dataFolder, { depth: 0, ignored: (path) => path !== dataFolder && path !== file })
      .on('all', () => this.reload())
      .on('error', () => this.reload());
  }

  /** G4: with a broken file and no last good version there is nothing to decide by. */
  rulesFor(): RuleSet[] {
    this.user.refresh();
    const { inForce, problem, file } = this.user;
    if (problem && !inForce) {
      throw new ReinsError(
        'POLICY_BROKEN',
        `Nothing runs until a person fixes ${file}, line ${problem.line}: ${problem.message}`,
      );
    }
    return inForce ? [inForce] : [];
  }

  views(): PolicyView[] {
    this.reload();
    const { file, inForce, problem } = this.user;
    return [
      {
        file,
        rules: [...(inForce?.rules ?? [])],
        problem: problem && { ...problem, hasLastGood: !!inForce },
      },
    ];
  }

  async close(): Promise<void> {
    await this.watcher.close();
    this.cancelSettling?.();
  }

  private settle(): void {
    this.cancelSettling?.();
    const { proposed, inForce } = this.user;
    if (proposed) {
      const kept = new Set(proposed.map(({ id }) => id));
      const drops = inForce?.rules.some(({ id }) => !kept.has(id));
      this.cancelSettling = this.clock.after(drops ? SETTLE_MS.droppedRestriction : SETTLE_MS.newAllow, () =>
        this.reload(proposed),
      );
    }
    this.onChange();
  }

  private reload(settled?: Rule[]): void {
    try {
      this.user.refresh();
      if (settled && settled === this.user.proposed) this.user.accept();
    } catch {
      // The change could not be recorded. The log has raised an alert, and the stricter rules stay.
    }
  }

  private recordChange(file: string, before: readonly Rule[], after: readonly Rule[]): void {
    const only = (these: readonly Rule[], others: readonly Rule[]) => {
      const shared = new Set(others.map(({ id }) => id));
      return these.filter(({ id }) => !shared.has(id)).map(describeRule);
    };
    const summary = `The rules of ${file} changed.`;
    this.log.record({
      type: 'policy.changed',
      summary,
      before: only(before, after),
      after: only(after, before),
    });
  }
}
