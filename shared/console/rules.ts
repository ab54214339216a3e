import { z } from 'zod';
import type { Mode } from '../modes';
import type { RuleBody } from '../rule-body';
import { id, takes } from './method';

export interface RuleView extends RuleBody {
  id: string;
  line: number;
  /** Why it cannot match as it is written. */
  flaw?: string;
}

export interface PolicyView {
  file: string;
  /** The root of the workspace whose repository holds the file. Absent for the user's own. */
  workspace?: string;
  /** The rules in force: the file's, or its last good ones while it is broken. */
  rules: RuleView[];
  problem?: { line: number; message: string; hasLastGood: boolean };
  /** G6: what a repository's file would loosen, if a person accepted exactly this content. */
  proposal?: { digest: string; added: RuleView[]; removed: RuleView[] };
}

/** The team's managed policy, as it is in force on this device. Its `proposal` is the allow rules that are not accepted yet. */
export interface ManagedView extends Pick<PolicyView, 'rules' | 'proposal'> {
  version: number;
  /** When it was published, and the name of the admin who signed it. */
  at: string;
  by: string;
  forbiddenModes: Mode[];
  requireSandbox: boolean;
  sendContent: boolean;
  /** Why it cannot be read. Nothing runs meanwhile. */
  problem?: string;
}

/** What a card offers to remember. The person may edit the patterns. */
export const grantDraftSchema = z.strictObject({
  action: z.string().max(200),
  where: z.record(z.string().max(50), z.string().trim().min(1).max(2000)),
});
export type GrantDraft = z.output<typeof grantDraftSchema>;

/** An allow that a person gave from a card, for a session or for a time. One for a time also ends with the run. */
export interface GrantView extends GrantDraft {
  id: string;
  agent: string;
  /** Absent when it holds for all of the agent's sessions. */
  session?: string;
  expiresAt: number;
}

export const ruleMethods = {
  /** The user's own policy first, and then each workspace's that has one. */
  policies: takes({}).gives<PolicyView[]>().refreshedBy('rules'),
  acceptPolicy: takes({ workspace: z.string().max(4096), digest: id }).gives(),
  managedRules: takes({}).gives<ManagedView | null>().refreshedBy('rules'),
  acceptManagedRules: takes({ digest: id }).gives(),
  grants: takes({}).gives<GrantView[]>().refreshedBy('grants'),
  revokeGrant: takes({ id }).gives(),
};
