import { appendFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { smallText } from '../../file-probes';
import { below, followLinks } from '../../paths';
import type { Bounds } from '../back-end';
import type { Enclosure } from './profile';

/** What a likely reader needs of the system: its programs, their libraries, and the developer tools behind `git`. */
const SYSTEM = [
  ...['/bin', '/sbin', '/usr', '/dev', '/nix', '/Library/Apple', '/Library/Developer', '/Library/Frameworks'],
  ...['/System/Library', '/System/Cryptexes', '/System/Volumes/Preboot', '/Applications/Xcode.app'],
  ...['/private/var/db/dyld', '/private/var/db/timezone', '/private/var/select'],
  ...['/private/etc/ssl/openssl.cnf', '/Library/Preferences/com.apple.dt.Xcode.plist'],
];
/** What lies beside an installation's `bin`. Its `share` is left out, since the user's own data may be there. */
const BESIDE_PROGRAMS = ['lib', 'libexec', 'Cellar', 'opt', 'etc/gitconfig'];

interface Folders {
  /** The session's folder for temporary files. */
  temporary: string;
  /** A folder that the command can read and not change. */
  own: string;
  /** Those on its PATH. */
  searched: string[];
}

/**
 * Seatbelt allows or refuses, and can put nothing in a file's place. So a file that should read as empty or changed is
 * hidden, and `env` leads programs to a changed copy where they can be led. `/tmp` is hidden rather than replaced.
 */
export function enclosureOf(
  bounds: Bounds,
  { temporary, own, searched }: Folders,
): { enclosure: Enclosure; env: NodeJS.ProcessEnv } {
  const writable = [...bounds.writable, temporary];
  const visible = [...bounds.visible, ...searched, own].map(followLinks);
  const machines = ['/private/tmp', '/private/var/tmp', followLinks(tmpdir())].filter(
    (folder) => ![...visible, ...writable].includes(folder),
  );
  const enclosure: Enclosure = {
    writable,
    readOnly: bounds.reserved.map(({ path }) => ({ path })),
    hidden: machines.map((path) => ({ path, except: visible.filter((one) => below(path, one)) })),
    stores: [],
  };
  if (bounds.only) {
    const installations = [...searched, ...bounds.only.programFolders].flatMap((folder) => [
      folder,
      ...BESIDE_PROGRAMS.map((name) => join(dirname(folder), name)),
    ]);
    enclosure.readable = [...SYSTEM, ...visible, ...installations];
  }

  const env: NodeJS.ProcessEnv = {};
  const rewritten: { path: string; text: string; changed: string; variable?: string }[] = [];
  for (const restriction of bounds.restrictions) {
    const { path } = restriction;
    if (restriction.as === 'read-only') enclosure.readOnly.push(restriction);
    else if (restriction.as === 'hidden') enclosure.hidden.push(restriction);
    else if (restriction.as === 'blank') enclosure.hidden.push({ path });
    else if (restriction.as === 'store') enclosure.stores.push(path);
    else if (restriction.as === 'rewritten') {
      const text = smallText(followLinks(path));
      if (text !== undefined) rewritten.push({ ...restriction, text, changed: restriction.change(text) });
    } else throw new Error(`Seatbelt cannot put another folder in the place of ${path}.`);
  }
  const redirected = rewritten.flatMap(({ text, changed, variable }) => (changed !== text && variable) || []);
  for (const { path, text, changed, variable } of new Map(rewritten.map((one) => [one.path, one])).values()) {
    (changed === text ? enclosure.readOnly : enclosure.hidden).push({ path });
    // One variable may stand for several files, whose copy then holds them all.
    if (variable && redirected.includes(variable))
      appendFileSync((env[variable] = join(own, variable)), `${changed}\n`);
  }
  return { enclosure, env };
}
