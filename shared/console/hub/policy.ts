import { z } from 'zod';
import type { Mode } from '../../modes';
import type { Block } from '../../preview';
import { type LogHead, policyTextSchema } from '../../team/entries';
import { TEAM_ROLES } from '../../team/roster';
import type { ManagedPolicy } from '../../team/team';
import { takes } from '../method';
import type { RuleView } from '../rules';
import type { Replay } from '../workbench';

export interface PolicyVersion extends ManagedPolicy {
  /** The latest, which is the one in force. */
  latest: number;
  /** How it differs from the version before. */
  diff: Block;
  /** Absent if this version of Reins cannot read it. */
  terms?: { rules: RuleView[]; forbiddenModes: Mode[]; requireSandbox: boolean; sendContent: boolean };
}

export const policyMethods = {
  /** The latest unless `version` names another. It is null until one is published. */
  managedPolicy: takes({ version: z.int().positive().optional() })
    .gives<PolicyVersion | null>()
    .refreshedBy('team')
    .onlyFor(...TEAM_ROLES),
  /** What publishing a draft would change in the version in force, and in the team's recent verdicts. Nothing is saved. An entry that follows `head` is published only if nothing came in between. */
  tryPolicy: takes({ text: policyTextSchema })
    .gives<{ against: number; head: LogHead; diff: Block; replay: Replay; warnings: string[] }>()
    .onlyFor('admin'),
};
