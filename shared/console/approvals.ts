import { z } from 'zod';
import type { Block } from '../preview';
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
  /** Unix milliseconds. */
  requestedAt: number;
  expiresAt: number;
  /** What was previewed has changed since, so approving will end in a refusal. */
  stale: boolean;
  /** The page is asking, so there is nothing to approve here. Denying withdraws the request. */
  waitingInPage?: true;
  /** Together, these would let requests like it through. Absent when no grant would work. */
  grants?: GrantDraft[];
  /** Approving also takes one of these: the first, unless `choice` names another. */
  choices?: { label: string; options: { value: string; description: string }[] };
}

export const approvalMethods = {
  /** Oldest first. */
  approvals: takes({}).gives<Card[]>().refreshedBy('approvals').openTo('reviewer'),
  approvalPreview: takes({ id }).gives<Block[]>().openTo('reviewer'),
  /** `decided` is false when the request had already ended, as on a second click. */
  decide: takes({
    id,
    outcome: z.enum(['approved', 'denied']),
    comment: z.string().trim().max(2000).optional(),
    choice: id.optional(),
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
  })
    .gives<{ decided: boolean }>()
    .openTo('reviewer'),
};
