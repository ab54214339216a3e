import { isDeepStrictEqual } from 'node:util';
import type { Clock } from '../../../shared/clock';
import type { GrantDraft, GrantView } from '../../../shared/console/rules';
import { ReinsError } from '../../../shared/errors';
import { DAY, MINUTE } from '../../../shared/limits';
import type { Person } from '../../../shared/trace';
import { randomId } from '../../base/digest';
import { ExpiryTimer } from '../../base/expiry-timer';
import type { Collection } from '../../storage/state';
import { countMasks, type Redactor } from '../secrets/redactor';
import type { Session } from '../sessions/session';
import type { Trail } from '../trail/trail';
import { addRules } from './add-rules';
import { decide, type Ruling, type PolicyContext } from './decide';
import type { Policies } from './policies';
import { describeRule, type Rule } from './rule';
import { RuleSet } from './rule-set';

export interface Remembering {
  /** A number is minutes. */
  for: 'session' | 'always' | number;
  grants: GrantDraft[];
}

/** What a card may offer to remember, and the way to take it up. */
export interface GrantOffer {
  drafts: GrantDraft[];
  accept(remembering: Remembering, by: Person): void;
}

interface Grant extends GrantView {
  agentId: string;
  sessionId?: string;
  /** Says who gave it, and for how long. */
  source: string;
}

const MOST_DRAFTS = 20;

/** Allows that a person gave from a card. One for a session lasts as long as that does, and "always" becomes a rule instead. */
export class Grants {
  private readonly compiled = new WeakMap<Grant, RuleSet>();
  private readonly expiry: ExpiryTimer<Grant>;

  constructor(
    private readonly stored: Collection<Grant>,
    private readonly policies: Policies,
    private readonly trail: Trail,
    private readonly redactor: Redactor,
    private readonly clock: Clock,
    private readonly onChange: () => void,
  ) {
    this.expiry = new ExpiryTimer(
      clock,
      () => stored.all(),
      ({ id }) => this.end(id, 'expired'),
    );
  }

  /** At the start: only the grants of sessions that are still open carry over from the last run. */
  resume(isOpen: (sessionId: string) => boolean): void {
    for (const { id, sessionId } of this.stored.all())
      if (!sessionId || !isOpen(sessionId)) this.end(id, 'expired');
    this.expiry.sweep();
  }

  views(): GrantView[] {
    this.expiry.sweep();
    return this.stored.all().map(({ agentId, sessionId, source, ...view }) => view);
  }

  rulesOf(agent: { id: string }, session?: string): RuleSet[] {
    const now = this.clock.now();
    return this.stored
      .all()
      .filter(
        ({ agentId, sessionId = session, expiresAt }) =>
          agentId === agent.id && sessionId === session && expiresAt > now,
      )
      .map((grant) => {
        const rules = this.compiled.get(grant) ?? new RuleSet([ruleOf(grant)]);
        this.compiled.set(grant, rules);
        return rules;
      });
  }

  /** Undefined unless remembering would really stop this request from asking. */
  offer(session: Session, { parts }: Ruling, policy: PolicyContext): GrantOffer | undefined {
    const suggested = parts.flatMap(({ part: { action, suggest }, verdict }) =>
      // An allow to write covers patches too, so that is what an edit is remembered as.
      verdict?.effect === 'ask' && suggest
        ? [{ action: action.replace('file/patch', 'file/write'), where: suggest }]
        : [],
    );
    const drafts = [...new Map(suggested.map((draft) => [JSON.stringify(draft), draft])).values()];
    const faultOf = (candidates: GrantDraft[]) => {
      const patterns = candidates.flatMap(({ where }) => Object.values(where)).join('\n');
      if (countMasks(this.redactor.maskCommand(patterns)) > 0) return 'A pattern holds a secret.';
      if (!candidates.every((candidate) => drafts.some((draft) => sameShape(draft, candidate))))
        return 'Only the patterns can be changed.';
      const rules = [
        ...policy.rules,
        new RuleSet(candidates.map((draft) => ruleOf({ ...draft, id: 'draft', source: 'A draft' }))),
      ];
      const { verdict } = decide(
        parts.map(({ part }) => part),
        { ...policy, rules },
      );
      return verdict.effect === 'allow' ? undefined : 'That pattern would not cover this very request.';
    };
    if (drafts.length === 0 || drafts.length > MOST_DRAFTS || faultOf(drafts)) return undefined;

    return {
      drafts,
      accept: (remembering, by) => {
        const fault = faultOf(remembering.grants);
        if (fault) throw new ReinsError('INVALID_PARAMS', `${fault} Nothing was approved.`);
        this.remember(session, remembering, by);
      },
    };
  }

  end(id: string, why: 'revoked' | 'expired', by?: Person): void {
    const grant = this.stored.get(id);
    if (!grant) return;
    this.trail.end(this.stored, id, why, {
      type: `grant.${why}`,
      summary: `A grant of ${grant.agent} was ${why}.`,
      before: describeGrant(grant),
      by,
    });

    this.onChange();
  }

  /** They end with the agent or the session that they were given to. */
  endAllOf(holderId: string, why: 'revoked' | 'expired'): void {
    for (const { id, agentId, sessionId } of this.stored.all())
      if (holderId === agentId || holderId === sessionId) this.end(id, why);
  }

  close(): void {
    this.expiry.close();
  }

  private remember(session: Session, { for: span, grants: drafts }: Remembering, by: Person): void {
    const { agent } = session;
    if (span === 'always') {
      const where = {
        agent: agent.name,
        workspace: agent.workspace?.root,
        why: `Allowed from a card by ${by.reviewer}.`,
      };
      return this.policies.editUser(
        (text) =>
          addRules(
            text,
            drafts.map((draft) => ({ effect: 'allow', ...draft, ...where })),
          ),
        by,
      );
    }
    const own = span === 'session' ? { session: session.name, sessionId: session.id } : undefined;
    const expiresAt = this.clock.now() + (span === 'session' ? DAY : span * MINUTE);
    for (const draft of drafts) {
      const same = this.stored
        .all()
        .find(
          (held) => held.agentId === agent.id && held.sessionId === own?.sessionId && sameRule(held, draft),
        );
      if (same && (own || same.expiresAt >= expiresAt)) continue;
      // Given again for longer, it replaces itself.
      const id = same?.id ?? randomId().slice(20);
      const source = `Grant by ${by.reviewer} for ${own ? 'this session' : `${span} minutes`}`;
      const grant: Grant = { ...draft, ...own, id, agent: agent.name, agentId: agent.id, expiresAt, source };
      const summary = `${agent.name} was given a grant.`;
      this.trail.change({ type: 'grant.added', summary, after: describeGrant(grant), by }, () =>
        this.stored.put(grant),
      );
    }
    this.expiry.sweep();
    this.onChange();
  }
}

function ruleOf({ action, where, id, source }: GrantDraft & Pick<Grant, 'id' | 'source'>): Rule {
  return { effect: 'allow', action, where, id, source, grant: true };
}

function sameRule(a: GrantDraft, b: GrantDraft): boolean {
  return a.action === b.action && isDeepStrictEqual(a.where, b.where);
}

function sameShape(a: GrantDraft, b: GrantDraft): boolean {
  return a.action === b.action && Object.keys(a.where).sort().join() === Object.keys(b.where).sort().join();
}

function describeGrant({ id, action, where, session, expiresAt }: Grant) {
  return {
    id,
    rule: describeRule({ effect: 'allow', action, where }),
    session,
    until: new Date(expiresAt).toISOString(),
  };
}
