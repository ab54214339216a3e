/** Facts about what a git folder holds. Each name is a path below that folder. */

export const STORE = /^(modules\/.+\/)?objects$/;
export const IN_LFS_STORE = /^(modules\/.+\/)?lfs\/objects(?=\/|$)/;
export const ALTERNATES = 'info/alternates';
export const STASHES = 'logs/refs/stash';

/** The folders that git needs to write to, and that are therefore copied whatever their size. */
export const GIT_DATA = /^(refs|reftable|logs|modules|worktrees|hooks|lfs|rr-cache|rebase-\w+|sequencer)$/;

/** Named by its content, so one that exists never needs to change. */
export const isObject = (name: string) =>
  /^(modules\/.+\/)?(objects\/(\w\w\/[\da-f]{38,62}|pack\/pack-[\da-f]+\.(pack|idx|rev|promisor|mtimes))|lfs\/objects\/\w\w\/\w\w\/[\da-f]{64})$/.test(
    name,
  );

/** A branch can be called `config` too. */
export const isSettingsFile = (name: string) =>
  /^(modules\/.+\/|worktrees\/[^/]+\/)?config(\.worktree)?$/.test(name) &&
  !/\/refs\/(heads|tags|remotes)\//.test(name);

/** A ref, or its log. Content of this shape is neither a setting nor a script. */
export const REF_CONTENT = /^(ref: refs\/[^\s;&|<>()$`]+\n?|([\da-f]{40,64}( [\da-f]{40,64} .*)?(\n|$))*)$/;
export const UNDER_REFS = /(^|\/)refs\//;

/** Names with which git can be made to run a program, wherever in the folder they are. */
export const RUNS_PROGRAMS =
  /(^|\/)(config(\.worktree)?$|hooks(\/|$))|^(modules\/.+\/)?(remotes|branches)\//i;

/** What a rebase or cherry-pick that has stopped will do when somebody continues it, and the content that runs a program. */
export const UNFINISHED_WORK = [
  { name: /(^|\/)(git-rebase-todo|sequencer\/todo)$/, runs: /^\s*(x|exec)\s/m },
  { name: /(^|\/)rebase-\w+\/strategy$/, runs: /^(?!(ort|recursive|resolve|octopus|ours|subtree)\n?$)/ },
  { name: /(^|\/)sequencer\/opts$/, runs: /strategy\s*=/i },
];

/** Notes that git overwrites freely. If the user's git wrote one meanwhile, that is no clash. */
export const SCRATCH =
  /(^|\/)(FETCH_HEAD|ORIG_HEAD|AUTO_MERGE|COMMIT_EDITMSG|gc\.(log|pid))$|(^|\/)logs\/refs\/remotes\//;
