import { isUtf8 } from 'node:buffer';
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Clock } from '../../../shared/clock';
import type { PolicyView } from '../../../shared/console/rules';
import { ReinsError } from '../../../shared/errors';
import type { Person } from '../../../shared/trace';
import type { Aside } from '../../base/aside';
import { PathWatch } from '../../platform/path-watch';
import { followLinks } from '../../platform/paths';
import type { State } from '../../storage/state';
import type { Trail } from '../trail/trail';
import { rulesOrThrow } from './parse-policy';
import { PolicyFile } from './policy-file';
import { describeRule, onlyIn, type FileRule } from './rule';
import type { RuleSet } from './rule-set';

/** How long the user's file must stay unchanged before what it loosens takes effect. */
const SETTLE_MS = { newAllow: 300, droppedRestriction: 2000 };
/** An editor saves in several steps, which take no longer than this. */
const SAVING_MS = 20;

/** The user's policy and each workspace's, kept current. */
export class Policies {
  private readonly user: PolicyFile;
  private readonly repositories = new Map<string, PolicyFile>();
  private readonly watchers = new Map<string, () => void>();
  private cancelSettling?: () => void;
  /** Who is making the change that is being recorded. */
  private author?: Person;

  constructor(
    dataFolder: string,
    private readonly state: State,
    private readonly trail: Trail,
    private readonly clock: Clock,
    private readonly aside: Aside,
    private readonly onChange: () => void,
  ) {
    this.user = this.open(dataFolder, 'policy.yaml', 'user');
    this.user.refresh();
    this.user.accept();
  }

  /** The user's rules first. G4: with a broken file and no last good version there is nothing to decide by. */
  rulesFor(workspace?: { root: string }): RuleSet<FileRule>[] {
    const files = workspace ? [this.user, this.repositoryAt(workspace.root)] : [this.user];
    return files.flatMap((policy) => {
      policy.refresh();
      const { inForce, problem, file } = policy;
      if (!problem || inForce) return inForce ?? [];
      throw new ReinsError(
        'POLICY_BROKEN',
        `Nothing runs until a person fixes ${file}, line ${problem.line}: ${problem.message}`,
      );
    });
  }

  /** Reads what has changed, without holding the gate's thread. It gives a promise only while a large file is being read. */
  catchUp(workspaces: { root: string }[]): Promise<unknown> | undefined {
    const loading = [this.user, ...workspaces.map(({ root }) => this.repositoryAt(root))].flatMap(
      (policy) => caughtUp(policy) ?? [],
    );
    return loading.length > 0 ? Promise.all(loading) : undefined;
  }

  async currentViews(workspaces: { root: string }[]): Promise<PolicyView[]> {
    await this.catchUp(workspaces);
    return this.views(workspaces);
  }

  views(workspaces: { root: string }[]): PolicyView[] {
    const repositories = [...new Set(workspaces.map(({ root }) => root))]
      .map((root) => ({ ...this.viewOf(this.repositoryAt(root)), workspace: root }))
      .filter(({ rules, problem, proposal }) => rules.length > 0 || problem || proposal);
    return [{ ...this.viewOf(this.user), proposal: undefined }, ...repositories];
  }

  /** G6: only the content that the person saw. */
  acceptRepository(root: string, digest: string, by: Person): void {
    const policy = this.repositoryAt(root);
    policy.refresh();
    if (policy.proposed?.digest !== digest)
      throw new ReinsError('APPROVAL_STALE', `${policy.file} has changed again. Look at it anew.`);
    this.as(by, () => policy.accept());
  }

  /** G6: what a person accepted for one repository never holds for the next one at its path. */
  forgetRepository(root: string): void {
    this.state.cell(`policy/${root}`).clear();
    const policy = this.repositories.get(root);
    if (!policy) return;
    this.repositories.delete(root);
    this.watchers.get(policy.file)?.();
    this.watchers.delete(policy.file);
  }

  userText(): string {
    const { file } = this.user;
    const bytes = existsSync(file) ? readFileSync(file) : Buffer.of();
    // An edit would write back other characters in place of those that could not be read.
    if (!isUtf8(bytes)) throw new ReinsError('NOT_UTF8', `${file} is not UTF-8 text. Save it as UTF-8.`);
    return bytes.toString();
  }

  /** A person's edit is whole, so it needs no time to settle. */
  editUser(edit: (text: string) => string, by: Person): void {
    const before = this.userText();
    const text = edit(before);
    rulesOrThrow(text);
    if (text !== before) {
      // It may be a link into the user's dotfiles.
      const target = followLinks(this.user.file);
      writeFileSync(`${target}.new`, text, { mode: 0o600, flush: true });
      renameSync(`${target}.new`, target);
    }
    this.as(by, () => {
      this.user.refresh({ deliberate: true });
      this.user.accept();
    });
  }

  close(): void {
    for (const stop of this.watchers.values()) stop();
    this.cancelSettling?.();
  }

  private repositoryAt(root: string): PolicyFile {
    const policy = this.repositories.get(root) ?? this.open(root, '.reins/policy.yaml', 'repository');
    this.repositories.set(root, policy);
    return policy;
  }

  private open(folder: string, name: string, owner: 'user' | 'repository'): PolicyFile {
    const file = join(folder, name);
    const policy = new PolicyFile(
      { file, name, owner },
      this.state.cell(owner === 'user' ? 'policy' : `policy/${folder}`),
      {
        changing: (...change) => this.recordChange(file, ...change),
        reloaded: () => (owner === 'user' ? this.settle() : this.onChange()),
      },
      this.aside,
    );
    this.watch(followLinks(folder), name, owner, policy);
    return policy;
  }

  /** The watch is made anew after each change, since a folder on the way to the file may have come or gone. */
  private watch(folder: string, name: string, owner: 'user' | 'repository', policy: PolicyFile): void {
    let cancel: (() => void) | undefined;
    const watch = new PathWatch(folder, () => {
      cancel ??= this.clock.after(SAVING_MS, () => {
        watch.close();
        this.watch(folder, name, owner, policy);
        void caughtUp(policy);
      });
    });
    if (owner === 'user') watch.addAlone(name);
    else watch.add(name);
    this.watchers.set(policy.file, () => {
      cancel?.();
      watch.close();
    });
  }

  private viewOf(policy: PolicyFile): PolicyView {
    this.reload(policy);
    const { file, inForce, problem, proposed } = policy;
    const rules = [...(inForce?.rules ?? [])];
    const proposal = proposed && {
      digest: proposed.digest,
      added: onlyIn(proposed.rules, rules),
      removed: onlyIn(rules, proposed.rules),
    };
    return { file, rules, problem: problem && { ...problem, hasLastGood: !!inForce }, proposal };
  }

  private settle(): void {
    this.cancelSettling?.();
    const { proposed, inForce } = this.user;
    if (proposed) {
      const drops = onlyIn(inForce?.rules ?? [], proposed.rules).length > 0;
      const wait = drops ? SETTLE_MS.droppedRestriction : SETTLE_MS.newAllow;
      this.cancelSettling = this.clock.after(wait, () => this.reload(this.user, proposed));
    }
    this.onChange();
  }

  private reload(policy: PolicyFile, settled?: PolicyFile['proposed']): void {
    try {
      policy.refresh();
      if (settled && settled === policy.proposed) policy.accept();
    } catch {
      // The change could not be recorded. The trail has raised an alert, and the stricter rules stay.
    }
  }

  private as(person: Person, change: () => void): void {
    this.author = person;
    try {
      change();
    } finally {
      this.author = undefined;
    }
  }

  private recordChange(
    file: string,
    before: readonly FileRule[],
    after: readonly FileRule[],
    write: () => void,
  ): void {
    const [removed, added] = [
      onlyIn(before, after).map(describeRule),
      onlyIn(after, before).map(describeRule),
    ];
    this.trail.change(
      {
        type: 'policy.changed',
        summary: `The rules of ${file} changed.`,
        before: removed,
        after: added,
        by: this.author,
      },
      write,
    );
  }
}

/** It never fails. If a change cannot be recorded, the stricter rules stay, and whoever next asks for them is told. */
function caughtUp(policy: PolicyFile): Promise<void> | undefined {
  try {
    return policy.catchUp()?.catch(() => {});
  } catch {
    return undefined;
  }
}
