import type { Verdict } from '../trace';
import { takes } from './method';

export interface RuleView {
  id: string;
  effect: Verdict['effect'];
  action: string;
  where: Record<string, string>;
  agent?: string;
  why?: string;
  line: number;
}

export interface PolicyView {
  file: string;
  /** The rules in force: the file's, or its last good ones while it is broken. */
  rules: RuleView[];
  problem?: { line: number; message: string; hasLastGood: boolean };
}

export const ruleMethods = {
  /** The user's own policy first. */
  policies: takes({}).gives<PolicyView[]>(),
};
