import type { Git } from '../../../platform/git';
import type { Survey } from '../sandbox/survey';
import type { Judging, Risk } from './git-risks';

/** What the guards of one command work with. */
export interface Guarding extends Omit<Judging, 'git'> {
  /** An empty folder of the command's own, which no command can reach. */
  folder: string;
  /** Where copies go of what is dropped or taken back. It exists only once it holds one. */
  keptIn: string;
  /** Whether the sandbox can give a command a copy in the place of a folder. */
  hasMounts: boolean;
  /** The workspace as it was just before the command. */
  survey: Survey;
  surveyAgain(): Promise<Survey>;
  /** Undefined if git is missing, or too old to be hardened. */
  git(): Promise<Git | undefined>;
  /** Throws the refusal, unless a person approves. */
  ask(risks: Risk[]): Promise<void>;
}
