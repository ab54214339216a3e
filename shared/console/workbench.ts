import { z } from 'zod';
import { LIMITS, MiB } from '../limits';
import { MODES } from '../modes';
import { type Part, POWERS } from '../part';
import type { RuleBody } from '../rule-body';
import { MOST_REVIEWERS } from '../team/requirements';
import { groupName } from '../team/roster';
import { type Verdict, VERDICTS } from '../trace';
import { folder, id, takes } from './method';

const word = z.string().trim().min(1).max(2000);
const fileText = z.string().max(2 * MiB);

const ruleDraft = z.strictObject({
  effect: z.enum(VERDICTS),
  action: word,
  where: z.record(z.string().max(50), word),
  agent: word.optional(),
  workspace: folder.optional(),
  powers: z.array(z.enum(POWERS)).min(1).max(POWERS.length).optional(),
  reviewers: z
    .strictObject({ group: groupName.optional(), count: z.int().min(1).max(MOST_REVIEWERS) })
    .optional(),
  why: word.optional(),
  match: z.array(word).max(100).optional(),
  not_match: z.array(word).max(100).optional(),
});
export type RuleDraft = z.output<typeof ruleDraft>;

/** `base` is the digest of the file as the person saw it. Adding overwrites nothing, so it needs none. */
const edit = z.discriminatedUnion('kind', [
  z.strictObject({ kind: z.literal('add'), rules: z.array(ruleDraft).min(1).max(10_000) }),
  z.strictObject({ kind: z.literal('change'), base: id, id, line: z.int(), rule: ruleDraft }),
  z.strictObject({ kind: z.literal('remove'), base: id, id, line: z.int() }),
  z.strictObject({ kind: z.literal('text'), base: id, text: fileText }),
]);
export type PolicyEdit = z.output<typeof edit>;

/** A rule, with where it comes from: a line of a policy file, or a person's grant. */
export type CitedRule = RuleBody & { id: string; source: string } & ({ line: number } | { grant: true });

/** The past that was looked at. */
export interface TraceWindow {
  traces: number;
  /** When the oldest of them started. */
  since?: string;
  /** Those that no rule was asked about, or that were too large to keep. */
  unjudged: number;
}

export interface RuleUse {
  /** The workspace whose file holds the rule. Absent for the user's own, and `managed` for the team's. */
  policy?: string;
  id: string;
  line: number;
  /** The traces that it matches. */
  hits: number;
  shadow?: { kind: 'duplicate' | 'always'; by: CitedRule } | { kind: 'seen'; by: CitedRule; times: number };
}

export interface Suggestion {
  rule: RuleDraft;
  approvals: number;
  example: string;
}

export interface Replay {
  window: TraceWindow;
  changed: number;
  /** How many of those it would run, although a person denied them. */
  overruled: number;
  /** Alike traces are grouped, and only the first groups are listed. */
  changes: {
    summary: string;
    agent: string;
    before: Verdict['effect'];
    after: Verdict['effect'];
    /** Who would have to approve, in words, if not the owner. */
    reviewers?: string;
    denied: boolean;
    times: number;
  }[];
}

export interface Trial {
  verdict: Verdict;
  parts: { part: Part; verdict?: Verdict; matched: CitedRule[] }[];
}

export interface Translation {
  rules: RuleDraft[];
  skipped: { list: string; entry: string; reason: string }[];
}

export const workbenchMethods = {
  policyText: takes({}).gives<{ text: string; digest: string }>(),
  /** What is wrong in a draft of the file. */
  policyProblems: takes({ text: fileText }).gives<{ line: number; message: string }[]>().openTo('admin'),
  /** A new rule that cannot match is refused. `changed` is false if the file had all of it already. */
  editPolicy: takes({ edit }).gives<{ changed: boolean }>(),
  /** Judges recent traces by the rules in force and by the edited ones. Nothing is saved. */
  replayEdit: takes({ edit }).gives<Replay>(),
  ruleInsights: takes({})
    .gives<{ window: TraceWindow; uses: RuleUse[]; suggestions: Suggestion[] }>()
    .refreshedBy('rules'),
  /** Nothing runs. */
  testAction: takes({
    uri: z.string().trim().max(LIMITS.messageBytes),
    agent: z.string().max(200),
    mode: z.enum(MODES),
    workspace: folder,
  })
    .gives<Trial>()
    .refreshedBy('rules', 'grants'),
  /** `workspace` is the project that the settings belong to. Without one they are the user's. */
  translateClaudeSettings: takes({ text: fileText, workspace: folder.optional() }).gives<Translation>(),
};
