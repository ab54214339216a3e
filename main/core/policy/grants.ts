import type { Clock } from '../../../shared/clock';
import type { GrantDraft, GrantView } from '../../../shared/console/rules';
import { ReinsError } from '../../../shared/errors';
import { DAY, MINUTE } from '../../../shared/limits';
import type { Person } from '../../../shared/trace';
import type { Trail } from '../trail/trail';
import { countMasks, type Redactor } from '../secrets/redactor';
import type { Session } from '../sessions/sessions';
import { randomId } from '../../base/digest';
import { ExpiryTimer } from '../../base/expiry-timer';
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
  rules: RuleSet;
}

const MOST_DRAFTS = 20;

/** Allows that a person gave from a card. They live in memory; "always" becomes a rule instead. */
export class Grants {
  private readonly held = new Map<string, Grant>();
  private readonly expiry: ExpiryTimer<Grant>;

  constructor(
    private readonly policies: Policies,
    private readonly trail: Trail,
    private readonly redactor: Redactor,
    private readonly clock: Clock,
    private readonly onChange: () => void,
  ) {
    this.expiry = new ExpiryTimer(
      clock,
      () => [...this.held.values()],
      ({ id }) => this.end(id, 'expired'),
    );
  }

  views(): GrantView[] {
    this.expiry.sweep();
    return [...this.held.values()].map(({ agentId, sessionId, rules, ...view }) => view);
  }

  rulesOf({ id, agent }: Pick<Session, 'id' | 'agent'>): RuleSet[] {
    const now = this.clock.now();
    return [...this.held.values()]
      .filter(
        ({ agentId, sessionId = id, expiresAt }) =>
          agentId === agent.id && sessionId === id && expiresAt > now,
      )
      .map(({ rules }) => rules);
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
      if (countMasks(this.redactor.maskFor(session.workspace?.root)(patterns)) > 0)
        return 'A pattern holds a secret.';
      if (!candidates.every((candidate) => drafts.some((draft) => sameShape(draft, candidate))))
        return 'Only the patterns can be changed.';
      const rules = [...policy.rules, new RuleSet(candidates.map((draft) => ruleOf(draft, '', '')))];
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
    const grant = this.held.get(id);
    if (!grant) return;
    this.trail.recordIfPossible({
      type: `grant.${why}`,
      summary: `A grant of ${grant.agent} was ${why}.`,
      before: describeGrant(grant),
      by,
    });
    this.held.delete(id);
    this.onChange();
  }

  endAllOf(agentId: string): void {
    for (const grant of this.held.values()) if (grant.agentId === agentId) this.end(grant.id, 'revoked');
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
      const id = randomId().slice(20);
      const rules = new RuleSet([
        ruleOf(draft, id, `Grant by ${by.reviewer} for ${own ? 'this session' : `${span} minutes`}`),
      ]);
      const grant: Grant = { ...draft, ...own, id, agent: agent.name, agentId: agent.id, expiresAt, rules };
      this.trail.record({
        type: 'grant.added',
        summary: `${agent.name} was given a grant.`,
        after: describeGrant(grant),
        by,
      });
      this.held.set(id, grant);
      if (own) session.ended.addEventListener('abort', () => this.end(id, 'expired'));
    }
    this.expiry.sweep();
    this.onChange();
  }
}

function ruleOf(draft: GrantDraft, id: string, source: string): Rule {
  return { ...draft, effect: 'allow', id, source, line: 0 };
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
