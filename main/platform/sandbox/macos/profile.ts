import { dirname, join } from 'node:path';
import { ReinsError } from '../../../../shared/errors';
import { statsOf } from '../../file-probes';
import { below, followLinks, resolvePath, ROOT_FOLDER } from '../../paths';

/** sandbox-exec takes seconds to compile more. */
const MOST_PATHS = 2500;

/** A command's bounds, as far as Seatbelt can state them. It sees real paths, so `/tmp` and other links are followed. */
export interface Enclosure {
  /** No link is followed in these, since a command may have left one there. */
  writable: string[];
  /** If given, it can read nothing else. */
  readable?: string[];
  readOnly: Region[];
  hidden: Region[];
  /** Git's stores of objects. */
  stores: string[];
  /** Without it, the command has no network and no sockets. */
  network?: { closedPorts: number[]; socketFolder: string };
}

export interface Region {
  path: string;
  except?: string[];
}

/** What the library's profile leaves open, and a command could leave its bounds by. */
const CLOSED = [
  '; The keychain.',
  '(deny mach-lookup (global-name "com.apple.SecurityServer") (global-name "com.apple.securityd.xpc"))',
  "; The arguments and environment of the user's other programs, and what is typed into their terminals.",
  '(deny sysctl-read (sysctl-name-regex #"procargs"))',
  '(deny process-info-pidinfo)',
  '(allow process-info-pidinfo (target same-sandbox))',
  '(deny file-read-data (regex #"^/dev/ttys"))',
  '; These two calls change a file that was opened only for reading.',
  '(deny system-fcntl (fcntl-command 80 110))',
  '; A hard link or a cloned folder would give a file a second path, which no rule names.',
  '(deny file-link)',
  '(deny file-clone (vnode-type DIRECTORY))',
];

const DEVICES = ['/dev/null', '/dev/zero', '/dev/stdout', '/dev/stderr', '/dev/fd', '/dev/dtracehelper'];

/** Chrome's and Node's debuggers run code for whoever connects, and are often started while a command runs. */
const DEBUGGER_PORTS = [9222, 9229];

/** The names of git's objects, its packs and the folders that hold them, but not of the drafts that become them. */
const OBJECT_NAME = String.raw`(regex #"/(pack-)?[0-9a-f]+(\.pack|\.idx)?$")`;

/**
 * The rules that follow the base profile. The last rule that matches decides, so each operation is allowed at most once,
 * and then only denied. No path is ever part of a regular expression.
 */
export function rulesFor(enclosure: Enclosure): string {
  const { writable } = enclosure;
  const inside = (path: string, among: string[]) => among.filter((one) => one !== path && below(path, one));
  const resolved = (regions: Region[]) =>
    regions.map(({ path: written, except = [] }) => {
      const path = followLinks(written);
      return { path, except: inside(path, except.map(followLinks)) };
    });
  const isWritable = (path: string) => writable.some((folder) => below(folder, path));

  const hidden = resolved(enclosure.hidden);
  const stores = enclosure.stores.map(followLinks).filter(isWritable);
  const fixed = [
    ...resolved(enclosure.readOnly),
    // A link is held as well as what it leads to.
    ...enclosure.readOnly.flatMap(({ path }) =>
      statsOf(path)?.isSymbolicLink() ? { path: resolvePath(ROOT_FOLDER, path, false), except: [] } : [],
    ),
    ...hidden.map(({ path }) => ({ path, except: inside(path, writable) })),
  ].filter(({ path }) => isWritable(path));
  assertFew(hidden.length + fixed.length);

  // A rule knows a file only by its path, so no folder on that path may be moved away, or another put in its place.
  const held = [
    ...fixed.flatMap(({ path }) => foldersAbove(path)),
    ...stores.flatMap((store) => [join(store, 'pack'), store, ...foldersAbove(store)]),
  ].filter(isWritable);
  const unreadable = hidden.map(({ path, except }) => {
    const shown = [...except, ...inside(path, writable)];
    // Programs list the folders above their own while they look for settings.
    const onTheWay = shown.flatMap(foldersAbove).filter((folder) => below(path, folder));
    return without(subpath(path), [...shown.map(subpath), ...onTheWay.map(literal)]);
  });
  if (enclosure.readable) {
    const shown = [...enclosure.readable.map(followLinks), ...writable].map(subpath);
    unreadable.push(without(subpath(ROOT_FOLDER), [literal(ROOT_FOLDER), ...shown]));
  }

  return [
    ...CLOSED,
    '; Writing.',
    ...rule('allow file-write-data', DEVICES.map(subpath)),
    ...rule('allow file-write* file-link', writable.map(subpath)),
    ...rule(
      'deny file-write* file-link',
      fixed.map(({ path, except }) => without(subpath(path), except.map(subpath))),
    ),
    ...rule('deny file-write-unlink file-write-create', held.map(literal)),
    ...rule('deny file-write-unlink', writable.filter((path) => statsOf(path)?.isDirectory()).map(literal)),
    ...rule(
      'deny file-write-unlink file-write-data',
      stores.map((store) => `(require-all ${subpath(store)} ${OBJECT_NAME})`),
    ),
    "; Reading. A hidden file's size and dates stay known, so git can tell that it has not changed.",
    ...rule('deny file-read-data file-read-xattr file-clone', unreadable),
    ...(enclosure.network ? networkRules(enclosure.network) : []),
    '',
  ].join('\n');
}

/** A test must reach the server that it starts, on a port that nobody knows yet. So the taken ones are closed instead. */
function networkRules({ closedPorts, socketFolder }: NonNullable<Enclosure['network']>): string[] {
  const closed = (end: string, ports: number[]) =>
    ports.map((port) => `(${end} tcp "*:${port}") (${end} tcp "localhost:${port}")`);
  const sockets = subpath(socketFolder);
  return [
    '; The network.',
    '(allow network-bind network-inbound (local tcp "*:*"))',
    '(allow network-outbound (remote tcp "localhost:*"))',
    '(allow system-socket (socket-domain AF_UNIX))',
    `(allow network-bind (local unix-socket ${sockets}))`,
    `(allow network-outbound (remote unix-socket ${sockets}))`,
    ...rule('deny network-bind', closed('local', closedPorts)),
    ...rule('deny network-outbound', closed('remote', [...closedPorts, ...DEBUGGER_PORTS])),
  ];
}

/** A rule with no filter would match every path. */
function rule(start: string, filters: string[]): string[] {
  return filters.length > 0 ? [`(${start}\n  ${[...new Set(filters)].join('\n  ')})`] : [];
}

function without(filter: string, exceptions: string[]): string {
  const nots = [...new Set(exceptions)].map((exception) => `\n    (require-not ${exception})`);
  return nots.length > 0 ? `(require-all ${filter}${nots.join('')})` : filter;
}

const subpath = (path: string) => `(subpath ${quoted(path)})`;
const literal = (path: string) => `(literal ${quoted(path)})`;

/** A profile is Scheme, whose strings have no `\u` escapes. Any other character stands for itself. */
function quoted(path: string): string {
  return `"${path.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n').replaceAll('\r', '\\r')}"`;
}

function foldersAbove(path: string): string[] {
  const folder = dirname(path);
  return folder === path ? [] : [folder, ...foldersAbove(folder)];
}

function assertFew(count: number): void {
  if (count <= MOST_PATHS) return;
  throw new ReinsError(
    'LIMIT_EXCEEDED',
    `The sandbox covers at most ${MOST_PATHS} secret or denied paths, and here are ${count}.`,
  );
}
