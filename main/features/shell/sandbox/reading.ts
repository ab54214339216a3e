import { dirname, join } from 'node:path';
import { gitFoldersOf } from '../../../platform/git-folders';
import { below, followLinks } from '../../../platform/paths';
import type { Bounds, Restriction } from '../../../platform/sandbox/back-end';
import type { Finding } from './findings';
import { GIT_CREDENTIALS, HOME_SECRETS, MOVED_BY } from './protected-places';

/** Where version managers keep the programs that their shims start, below HOME. */
const VERSION_MANAGERS = [
  '.asdf',
  '.cache/node/corepack',
  '.config/mise/config.toml',
  '.local/share/mise',
  '.local/share/uv/python',
  '.nodenv',
  '.pyenv',
  '.rbenv',
  '.rustup',
  '.tool-versions',
  '.volta',
];
/** Without these, git would list other files than the user's own does. */
const GIT_SETTINGS = ['.config/git/config', '.gitconfig', '.config/git/ignore', '.gitignore_global'];

const MOST_NAMED = 5;

export interface Reading {
  root: string;
  home: string;
  /** Where each of its programs really is. */
  programs: string[];
  needsRepository: boolean;
  /** Secret files, Reins' own folders, and what else it was seen to come across and may not read. */
  heldBack: string[];
  /** What a scan of the workspace found, with `ask` rules counted as denials. */
  findings: Finding[];
  shares: { path: string; writable: boolean }[];
}

/** The bounds of a likely reader: it writes nowhere, has no network, and sees the workspace and the toolchains. */
export function readingBounds({
  root,
  home,
  programs,
  needsRepository,
  heldBack,
  findings,
  shares,
}: Reading): Bounds {
  const inHome = (names: string[]) => names.map((name) => join(home, name));
  const having = (...wanted: Finding['concerns']) =>
    findings.filter(({ concerns }) => concerns.some((one) => wanted.includes(one))).map(({ path }) => path);
  const git = needsRepository ? gitFoldersOf(root) : undefined;
  // A repository holds every file that was ever committed, so it is shown only to a line that needs it.
  const repositories = having('git').filter(
    (path) => path.endsWith('.git') && !(git && path === join(root, '.git')),
  );
  const configs = git ? [join(git.common, 'config'), ...inHome(GIT_SETTINGS)] : [];
  const hidden = [
    ...heldBack,
    ...repositories,
    ...having('read-denied', 'unlisted'),
    ...inHome(HOME_SECRETS),
  ];
  return {
    workspace: root,
    writable: shares.flatMap(({ path, writable }) => (writable ? followLinks(path) : [])),
    visible: [
      root,
      ...shares.map(({ path }) => path),
      ...inHome(VERSION_MANAGERS),
      ...(git ? [git.common, ...configs] : []),
    ],
    only: { programFolders: programs.map(dirname).filter((folder) => !below(folder, home)) },
    reserved: [],
    restrictions: [
      ...hidden.filter((path) => !configs.includes(path)).map((path): Restriction => ({ path, as: 'blank' })),
      ...configs.map((path): Restriction => ({
        path,
        as: 'rewritten',
        variable: MOVED_BY[below(home, path) ?? ''],
        change: (text) => text.replace(GIT_CREDENTIALS, ''),
      })),
    ],
    lasting: false,
    dial: () => Promise.reject(new Error('A read-only command has no network.')),
  };
}

/** A search that passes over a file must say so, or its silence would be taken for an answer. */
export function adviceOnSkipped(swept: string[], root: string): string | undefined {
  const names = swept.map((path) => below(root, path) ?? path).filter((name) => !/(^|\/)\.git\//.test(name));
  if (names.length === 0) return undefined;
  const more = names.length > MOST_NAMED ? ` and ${names.length - MOST_NAMED} more` : '';
  return `Files that are held back were not searched: ${names.slice(0, MOST_NAMED).join(', ')}${more}.`;
}
