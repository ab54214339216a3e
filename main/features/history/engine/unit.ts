import type { Change } from './entry';

export interface Step extends Change {
  /** Where what is to be there lies now, if it is to be moved back. */
  from?: string;
}

/** One thing that is rolled back or not as a whole: a file, a folder or a repository. */
export interface Unit {
  path: string;
  /** Each leads from what is there now to what is to be there. */
  steps: Step[];
  /** It keeps what someone else has changed since. */
  merged?: boolean;
  /** What of someone else's work it would lose. */
  clash?: string;
  /** Any other reason to ask first. */
  doubt?: string;
  obstacle?: string;
  /** It is a folder that would have been removed, but something stays in it. */
  spared?: boolean;
}
