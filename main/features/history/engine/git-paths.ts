/** Where a repository that the workspace only lies in stands among the workspace's paths. */
export const OUTER_REPOSITORY = '../.git';

export interface GitPath {
  /** The outermost git folder, which people see and roll back as one thing. */
  repository: string;
  /** That folder, or the one inside it of a submodule or a linked worktree. */
  folder: string;
  /** The rest of the path. */
  name: string;
  /**
   * An `object` or a `record` (a reflog, ORIG_HEAD) only ever adds to what git can find, so it is put back if it was
   * lost, and otherwise left alone. A `setting` is any other file, and is rolled back as files are.
   */
  role: 'ref' | 'packed-refs' | 'index' | 'object' | 'record' | 'lock' | 'setting';
}

const IN_REPOSITORY = /^((?:.*?\/)??\.git)(?:\/(.*))?$/s;
const IN_INNER_FOLDER =
  /^((?:worktrees\/[^/]+|modules\/.+?))\/((?:[A-Z_]+|index|packed-refs|[^/]+\.lock|(?:refs|objects|logs|lfs)\/.+))$/s;

const ROLES: [GitPath['role'], RegExp][] = [
  ['lock', /\.lock$/],
  ['ref', /^(HEAD$|refs\/)/],
  ['packed-refs', /^packed-refs$/],
  ['index', /^index$/],
  ['object', /^(objects\/([0-9a-f]{2}\/[0-9a-f]+$|pack\/pack-)|lfs\/objects\/)/],
  // The stash is kept nowhere but in its reflog.
  ['setting', /^(logs\/refs\/stash|objects\/info\/alternates)$/],
  [
    'record',
    /^(objects|logs|lfs|rr-cache)(\/|$)|^(ORIG_HEAD|FETCH_HEAD|AUTO_MERGE|COMMIT_EDITMSG|gc\.\w+|info\/refs|sharedindex\.\w+)$/,
  ],
];

/** Undefined for a path of the work tree. */
export function gitPathOf(path: string): GitPath | undefined {
  const [, repository, rest = ''] = (path.includes('.git') && IN_REPOSITORY.exec(path)) || [];
  if (repository === undefined) return undefined;
  const [, inner, name = rest] = IN_INNER_FOLDER.exec(rest) ?? [];
  const role = ROLES.find(([, pattern]) => pattern.test(name))?.[0] ?? 'setting';
  return { repository, folder: inner ? `${repository}/${inner}` : repository, name, role };
}

/** What a path is rolled back as a part of: its repository, or itself. */
export const unitOf = (path: string) => gitPathOf(path)?.repository ?? path;
