import { EventEmitter } from 'node:events';
import type { ControlEvent } from '../../../shared/audit';
import type { ManagedView } from '../../../shared/console/rules';
import { ReinsError } from '../../../shared/errors';
import type { ManagedPolicy } from '../../../shared/team/team';
import type { Person } from '../../../shared/trace';
import { type Aside, job } from '../../base/aside';
import { sha256 } from '../../base/digest';
import { atOnce, inTurns, type Steps } from '../../base/steps';
import type { Cell } from '../../storage/state';
import type { Trail } from '../trail/trail';
import { type ManagedTerms, parseManaged } from './parse-managed';
import type { Problem } from './parse-policy';
import { LARGEST_READ_IN_PLACE } from './policy-file';
import { describeRule, type FileRule } from './rule';
import { RuleSet } from './rule-set';

export const PARSE_MANAGED = job('parse a managed policy', parseManaged);

interface Stored {
  policy: ManagedPolicy;
  /** The ids of its allow rules that the owner has accepted. */
  accepted: string[];
}

/** A version as it is in force, or why this version of Reins cannot read it. */
export type LoadedPolicy = Stored &
  ({ terms: ManagedTerms; rules: RuleSet<FileRule> } | { problem: Problem });

/** The team's managed policy on this device. What it holds back applies at once, and what it allows once it is accepted (G6). */
export class ManagedRules {
  readonly events = new EventEmitter<{ changed: [] }>();
  private loaded?: LoadedPolicy;

  constructor(
    private readonly stored: Cell<Stored>,
    private readonly trail: Trail,
    private readonly aside: Aside,
  ) {
    const found = stored.get();
    this.loaded = found && atOnce(this.load(found));
  }

  /** Undefined with no policy, and with one that cannot be read. */
  get terms(): ManagedTerms | undefined {
    return this.loaded && 'terms' in this.loaded ? this.loaded.terms : undefined;
  }

  /** G4: what cannot be read may forbid anything, so an earlier version does not stand in for it. */
  rules(): RuleSet<FileRule>[] {
    const { loaded } = this;
    if (loaded && 'problem' in loaded) throw new ReinsError('POLICY_BROKEN', unreadable(loaded));
    return loaded ? [loaded.rules] : [];
  }

  view(): ManagedView | undefined {
    const { loaded, terms } = this;
    if (!loaded) return undefined;
    const { version, at, by } = loaded.policy;
    const added = this.unaccepted();
    return {
      ...{ version, at, by, forbiddenModes: [], requireSandbox: false, sendContent: false },
      ...terms,
      rules: 'rules' in loaded ? [...loaded.rules.rules] : [],
      problem: 'problem' in loaded ? unreadable(loaded) : undefined,
      proposal: added.length > 0 ? { digest: sha256(loaded.policy.text), added, removed: [] } : undefined,
    };
  }

  /** Makes a version ready for `replace`, without holding the gate's thread. */
  async prepare(policy: ManagedPolicy): Promise<LoadedPolicy> {
    return inTurns(this.load({ policy, accepted: this.loaded?.accepted ?? [] }));
  }

  /** Puts a version in force, or none. It commits with the event and with what `alongside` writes. */
  replace(next: LoadedPolicy | undefined, event: ControlEvent, alongside?: () => void): void {
    this.trail.change(event, () => {
      if (next) this.stored.set({ policy: next.policy, accepted: next.accepted });
      else this.stored.clear();
      alongside?.();
    });
    this.loaded = next;
    this.events.emit('changed');
  }

  /** G6: only the content that the person saw. */
  async accept(digest: string, by: Person): Promise<void> {
    const changed = new ReinsError('APPROVAL_STALE', "The team's policy has changed again. Look at it anew.");
    const { policy, accepted = [] } = this.loaded ?? {};
    if (!policy || sha256(policy.text) !== digest) throw changed;
    const added = this.unaccepted();
    const next = await inTurns(this.load({ policy, accepted: [...accepted, ...added.map(({ id }) => id)] }));
    if (this.loaded?.policy !== policy) throw changed;
    if (this.unaccepted().length === 0) return;
    this.replace(next, {
      type: 'policy.changed',
      summary: `The allow rules of the team's managed policy v${policy.version} were accepted.`,
      before: [],
      after: added.map(describeRule),
      by,
    });
  }

  private unaccepted(): FileRule[] {
    const accepted = new Set(this.loaded?.accepted);
    return this.terms?.rules.filter(({ effect, id }) => effect === 'allow' && !accepted.has(id)) ?? [];
  }

  private *load({ policy, accepted }: Stored): Steps<LoadedPolicy> {
    const { text, version } = policy;
    const isLarge = text.length > LARGEST_READ_IN_PLACE;
    const parsed = yield* this.aside.step(PARSE_MANAGED, [text, version, { examples: false }], isLarge);
    if ('problem' in parsed) return { policy, accepted, ...parsed };
    const known = new Set(accepted);
    const rules = parsed.terms.rules.filter(({ effect, id }) => effect !== 'allow' || known.has(id));
    // An allow that has been dropped must be accepted anew if it comes back.
    const kept = rules.flatMap(({ effect, id }) => (effect === 'allow' ? id : []));
    return { policy, accepted: kept, ...parsed, rules: yield* RuleSet.inSteps(rules) };
  }
}

function unreadable({ policy, problem }: { policy: ManagedPolicy; problem: Problem }): string {
  return `Nothing runs, because this version of Reins cannot read line ${problem.line} of the team's managed policy v${policy.version}. Update Reins, or ask an admin to change that line: ${problem.message}`;
}
