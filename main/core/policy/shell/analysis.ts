/** What the classifier may ask about the place where a command would run. */
export interface Surroundings {
  /** The workspace's root, which is also the working folder. Absolute, with no links in it. */
  root: string;
  /** Where the command starts, if a client runs it somewhere else. */
  cwd?: string;
  /** Whether a file's content is held back: it is secret, Reins' own, or under a `deny` or `ask` rule. */
  isGuarded(absolute: string): boolean;
  /** Whether a program of this name was found outside the workspace when Reins started. */
  isInstalled(program: string): boolean;
  /** The files that git tracks or has staged, absolute. Undefined if the root is not in a repository. */
  trackedFiles(): Promise<string[] | undefined>;
  /** The files that any commit has ever held, absolute. */
  pastFiles(): Promise<string[]>;
}

/** One program that a command line runs, at any depth. */
export interface SimpleCommand {
  /** After quote removal. A word that is only known at run time keeps its source text. */
  argv: string[];
  /** The same from the program on, without wrappers that change nothing. */
  words: string[];
  /** The folders that it may run in, as far as they are known. */
  folders: string[];
  /** The names by which an `allow` can match it, as one line each. The first is shown. */
  names: string[];
  /** The further spellings that a `deny` or `ask` sees: base name, wrappers stripped, `git -C` skipped. */
  aliases: string[];
  /** Why it is not proven read-only inside the workspace. Absent if it is. */
  unproven?: string;
  /** It is unproven only for what cannot be known before it runs, such as the files that it will meet. */
  likely?: boolean;
  /** The program that gives it names as it runs: `xargs` or `find`. */
  fedBy?: string;
  /** It prints files as earlier commits held them. */
  printsHistory?: boolean;
  /** Why nobody can tell what it runs. */
  opaque?: string;
  /** A pattern for commands like it, such as `npm test *`. It never holds a body or a secret. */
  suggestion?: string;
  /** The files that it names or is redirected to or from, absolute, with links resolved. */
  files: {
    absolute: string;
    use: 'name' | 'read' | 'write';
    redirect?: true;
    /** It is not named, but lies in a folder that is searched. */
    swept?: true;
  }[];
}

/** There is always at least one command. A line that cannot be parsed is one opaque command. */
export interface Analysis {
  commands: SimpleCommand[];
  /** It is fit to run unasked where it can change nothing, and see nothing that is held back. */
  likelyReader?: boolean;
}
