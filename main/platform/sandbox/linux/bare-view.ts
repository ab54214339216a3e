import { dirname, join } from 'node:path';
import { entriesIn, statsOf } from '../../file-probes';
import { below, followLinks, ROOT_FOLDER } from '../../paths';
import type { Restriction } from '../back-end';
import { entryOfTmp } from './temporary-folder';

/** The folders of the system's own programs, and those that the sandbox replaces. */
const SYSTEM = /^(usr|s?bin|lib\w*|nix|gnu|dev|proc|tmp)$/;
/** What programs cannot start without. */
const SETTINGS = /^(ld\.so\.|(alternatives|passwd|group)$|(java|python|perl|php)[\w.-]*$)/;
/** What lies beside an installation's `bin`. Its `share` is left out, since the user's own data may be there. */
const BESIDE_PROGRAMS = ['lib', 'lib64', 'libexec', 'Cellar', 'opt'];

/** Hides all of the machine but the system's programs, the programs in the `searched` folders, and what is `visible`. */
export function bareView(visible: string[], searched: string[]): Restriction[] {
  const installations = searched.flatMap((folder) => [
    folder,
    ...BESIDE_PROGRAMS.map((name) => join(dirname(folder), name)),
  ]);
  const settings = entriesIn('/etc').flatMap(({ name }) => (SETTINGS.test(name) ? join('/etc', name) : []));
  const shown = [...visible, ...installations, ...settings].filter((path) => statsOf(path)).map(followLinks);
  const tops = entriesIn(ROOT_FOLDER)
    .filter((entry) => !entry.isSymbolicLink() && !SYSTEM.test(entry.name))
    .map(({ name }) => join(ROOT_FOLDER, name));
  // The machine's /tmp is lent a whole entry at a time.
  const lent = shown.flatMap((path) => entryOfTmp(path) ?? []);
  const outermost = [...new Set(shown)].filter(
    (path) => !shown.some((other) => other !== path && below(other, path)),
  );
  const hidden = [...new Set([...tops, ...lent])]
    .filter((path) => !shown.includes(path))
    .map((path): Restriction => ({ path, as: 'hidden', except: outermost }));
  return [
    ...hidden,
    ownLineOf('/etc/passwd', process.getuid?.()),
    ownLineOf('/etc/group', process.getgid?.()),
  ];
}

/** Programs look the user's name up in these lists, and need no other. */
function ownLineOf(path: string, id: number | undefined): Restriction {
  const own = new RegExp(`^[^:\\n]*:[^:\\n]*:${id}:.*\\n`, 'm');
  return { path, as: 'rewritten', change: (text) => own.exec(text)?.[0] ?? '' };
}
