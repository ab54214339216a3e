import { z } from 'zod';
import type { Block } from '../preview';
import { digestSchema } from '../team/digest';
import { assertionSchema } from '../team/passkey';
import type { Requirement } from '../team/reviewers';
import type { Decision, Result } from '../trace';
import { id, takes } from './method';
import { type GrantDraft, grantDraftSchema } from './rules';

/** A request that is waiting for a person. */
export interface Card {
  id: string;
  agent: string;
  /** Absent when the request is the agent's own admission. */
  session?: string;
  sessionId?: string;
  scope: string;
  /** Follows "<agent> wants to". */
  summary: string;
  /** Why it asks. */
  reason: string;
  intent?: string;
  /** The agent's own words for why. Nothing checks them. */
  description?: string;
  /** What the person last asked of the agent, where its client tells of that. */
  prompt?: string;
  /** The command or script that sent it, as a summary. */
  sentBy?: string;
  /** Unix milliseconds. */
  requestedAt: number;
  expiresAt: number;
  /** What was previewed has changed since, so approving will end in a refusal. */
  stale: boolean;
  /** What the rules, grants and mode have come to say of it since it was asked. */
  ruled?: 'allow' | 'deny';
  /** The page is asking, so there is nothing to approve here. Denying withdraws the request. */
  waitingInPage?: true;
  /** Together, these would let requests like it through. Absent when no grant would work. */
  grants?: GrantDraft[];
  /** A wider permission that can be given with the approval. */
  offer?: { id: 'edits' | 'sandboxed' | 'registry'; label: string };
  /** Approving also takes one of these: the first, unless `choice` names another. */
  choices?: { label: string; options: Choice[] };
  /** Approving also sends what the person fills in here. */
  form?: FormField[];
  /** A rule requires people other than the device's owner, who decide on the team's hub. */
  reviewers?: Reviewers;
  /** On a hub, where `id` and the times are the hub's own. */
  remote?: Remote;
}

/** Where a card on a hub comes from, and the say that the person who is looking has on it. */
export interface Remote {
  /** The request's id on its device. */
  approval: string;
  device: { id: string; name: string; linked: boolean };
  owner: { id: string; name: string };
  /** Whoever sees a card may deny it. */
  mayApprove: boolean;
  ballot?: BallotFate;
}

/** What became of a person's last ballot. One that is `held` has had no answer from the device yet. */
export interface BallotFate {
  outcome: Decision['outcome'];
  state: 'held' | 'counted' | 'refused';
  /** The device's reason. */
  refusal?: string;
}

export interface Reviewers {
  needed: Requirement[];
  approvedBy: { id: string; name: string }[];
  /** At the device: why they cannot decide now. */
  obstacle?: string;
}

export interface FormField {
  name: string;
  label: string;
  hint?: string;
  /** `one` and `several` are chosen from `options`. */
  kind: 'text' | 'number' | 'yes-no' | 'one' | 'several';
  options?: { value: string; label: string }[];
  required: boolean;
  initial?: Answers[string];
}

const answer = z.string().max(100_000);
const answers = z.record(z.string(), z.union([answer, z.number(), z.boolean(), z.array(answer)]));
/** By the name of a form's field. */
export type Answers = z.infer<typeof answers>;

export interface Choice {
  value: string;
  title: string;
  description: string;
  recommended?: boolean;
}

/** What became of a card. */
export interface Ending {
  /** Absent if it was withdrawn, expired, or was answered outside Reins. */
  decision?: Pick<Decision, 'reviewer' | 'outcome'>;
  /** It was out of date when it was decided. */
  stale: boolean;
  /** Absent while the action is under way. */
  result?: Pick<Result, 'status' | 'code' | 'message'>;
  /** On a hub: the caller's own. */
  ballot?: BallotFate;
}

const DECIDERS = ['admin', 'reviewer', 'member'] as const;

export const approvalMethods = {
  /** Oldest first. */
  approvals: takes({})
    .gives<Card[]>()
    .refreshedBy('approvals', 'team')
    .openTo(...DECIDERS),
  approvalPreview: takes({ id })
    .gives<Block[]>()
    .openTo(...DECIDERS),
  /** Null while it waits, and for a card that is long gone. */
  approvalEnding: takes({ id })
    .gives<Ending | null>()
    .refreshedBy('approvals')
    .openTo(...DECIDERS),
  /** `decided` is false when the request had already ended, as on a second click. On a hub it is true once the device has counted the ballot. */
  decide: takes({
    id,
    outcome: z.enum(['approved', 'denied']),
    comment: z.string().trim().max(2000).optional(),
    choice: id.optional(),
    answers: answers.optional(),
    /** With an approval: the id of the card's offer. */
    offer: id.optional(),
    /** With an approval: for this session, for a number of minutes, or always, as a rule for this agent and workspace. */
    remember: z
      .strictObject({
        for: z.union([
          z.enum(['session', 'always']),
          z
            .int()
            .min(1)
            .max(24 * 60),
        ]),
        grants: z.array(grantDraftSchema).min(1).max(20),
      })
      .optional(),
    /** On a hub: the digest of the card as it was shown, and the passkey's signature of the ballot. */
    signed: z.strictObject({ card: digestSchema, assertion: assertionSchema }).optional(),
  })
    .gives<{ decided: boolean; ballot?: BallotFate }>()
    .openTo(...DECIDERS),
};
