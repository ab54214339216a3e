import { basename, dirname, resolve } from 'node:path';
import { Pace } from '../../../base/steps';
import { statsOf } from '../../../platform/file-probes';
import { below } from '../../../platform/paths';
import { pathsIn } from './named-paths';
import type { Survey } from './survey';

const MOST_LINES = 2000;
const LONGEST_LINE = 1000;
const MOST_HINTS = 3;
const UNCONFINED = 'With unconfined: true, a person can let it run outside.';

/** What a command's bounds were. */
export interface Circumstances {
  survey: Survey;
  cwd: string;
  home: string;
  background: boolean;
  hasSockets: boolean;
  /** Without mounts, whatever is refused is "not permitted". */
  hasMounts: boolean;
  /** The git folders of which it got no copy. */
  fixed: string[];
  /** The secret files and denied paths that were hidden from it, in the workspace and outside. */
  hidden: string[];
  /** The folders that it saw only as far as it named them. */
  unsearched: string[];
}

/** Names what the sandbox refused, as far as the output shows it. A failure of the command's own gets no advice. */
export async function adviceOn(output: string, circumstances: Circumstances): Promise<string[]> {
  const pace = new Pace();
  const suspects: string[] = [];
  await pace.find(linesFromLast(output), (line) => SUSPECT.test(line) && suspects.push(line) === MOST_LINES);
  const hints = new Set<string>();
  await pace.find(new Set(suspects.reverse()), (line) => {
    const hint = hintFor(line, circumstances);
    return hint !== undefined && hints.add(hint).size === MOST_HINTS;
  });
  return [...hints];
}

function* linesFromLast(text: string): Generator<string> {
  for (let end = text.length; end > 0;) {
    const start = text.lastIndexOf('\n', end - 1) + 1;
    yield text.slice(start, Math.min(end, start + LONGEST_LINE));
    end = start - 1;
  }
}

const READ_ONLY = /read-only file system|EROFS/i;
const DENIED = /permission denied|not permitted|EACCES|EPERM/i;
const BUSY = /resource busy|EBUSY/i;
const CROSS_DEVICE = /cross-device link|EXDEV/i;
const MISSING = /no such file|ENOENT|cannot find|not found|does not exist/i;
const NO_NETWORK =
  /EAI_AGAIN|ENETUNREACH|network is unreachable|failure in name resolution|could not resolve host/i;
const HOST_SERVICE =
  /docker daemon|docker\.sock|to your authentication agent|failed to sign the data|denied \(publickey/i;
const SYSTEM_TRUST = /OSStatus -26276/;
const GIT_SETTINGS = /could not (write|commit|lock) config file/;
const SUSPECT = new RegExp(
  [SYSTEM_TRUST, GIT_SETTINGS, READ_ONLY, DENIED, BUSY, CROSS_DEVICE, MISSING, NO_NETWORK, HOST_SERVICE]
    .map(({ source }) => source)
    .join('|'),
  'i',
);

function hintFor(line: string, circumstances: Circumstances): string | undefined {
  const { survey, cwd, home, background, hasSockets, hidden, unsearched } = circumstances;
  const shown = (path: string) => below(survey.root, path) ?? path;
  const words = new Set(line.split(/[\s/'"‘’`:,]+/));
  const paths = pathsIn(line.replace(/[‘’]/g, "'"), cwd, home);
  const relatives = line.split(/[\s'"‘’`:,]+/).flatMap((word) => (word ? resolve(cwd, word) : []));
  const mentioned = (among: string[]) =>
    among.find((path) => [...paths, ...relatives].some((named) => below(path, named))) ??
    among.find((path) => below(survey.root, path) && words.has(basename(path)));

  if (HOST_SERVICE.test(line)) {
    return `The sandbox keeps your keys and this machine's sockets, such as Docker's and the SSH agent's, from commands. ${UNCONFINED}`;
  }
  if (NO_NETWORK.test(line)) {
    return `A program tried to connect directly, and the sandbox's only way out is the proxy in HTTPS_PROXY. Have it use that (NODE_USE_ENV_PROXY=1 for Node's fetch). ${UNCONFINED}`;
  }
  if (CROSS_DEVICE.test(line)) {
    return 'In the sandbox, /tmp and folders of settings such as .claude are file systems of their own, so nothing can be renamed or linked into or out of them. Use mv or cp, and then git add.';
  }
  const secret = mentioned(hidden);
  if (secret) {
    return survey.readDenied.includes(secret)
      ? `A rule keeps ${shown(secret)} from commands.`
      : `The sandbox hides ${shown(secret)}, which may hold secrets. A command that names it asks a person, and can then read it.`;
  }
  if (!circumstances.hasMounts) return hintWithoutMounts(line, circumstances, mentioned);
  if (READ_ONLY.test(line) || BUSY.test(line)) {
    const denied = mentioned(survey.writeDenied);
    if (denied) return `A rule keeps ${shown(denied)} from being changed.`;
    const guarded = mentioned([...survey.gitFolders, ...survey.protectedPaths, ...survey.settingsFolders]);
    if (guarded && background)
      return `A background command cannot change ${shown(guarded)}. Run it in the foreground.`;
    if (guarded && circumstances.fixed.includes(guarded)) {
      return `${shown(guarded)} is read-only here, since Reins stages only the first few repositories, and only with git 2.31 or newer.`;
    }
    if (guarded && statsOf(guarded)?.isFile()) {
      return `${shown(guarded)} is protected. Change it with a file tool, which asks a person.`;
    }
    if (guarded)
      return `The sandbox holds the folder ${shown(guarded)} in place, so only what is in it can be removed.`;
    if (BUSY.test(line)) {
      const holder = relatives.find((path) => survey.gitFolders.some((folder) => below(path, folder)));
      return (
        holder &&
        `The sandbox holds ${shown(holder)} in place, since it has a repository in it. ${UNCONFINED}`
      );
    }
    const target = paths.findLast((path) => !below(survey.root, path)) ?? 'a place outside the workspace';
    return `The sandbox refused a write to ${target}. It allows only the workspace and /tmp. ${UNCONFINED}`;
  }
  if (DENIED.test(line) && /socket|\.sock\b|\.pipe\b|\b(listen|connect) E/i.test(line)) {
    return hasSockets
      ? `The sandbox lets a command reach only the Unix sockets that it made, and those in its session's /tmp. ${UNCONFINED}`
      : `This machine's kernel cannot keep its own Unix sockets from a command, so the sandbox allows none. ${UNCONFINED}`;
  }
  const unseen = paths.find(
    (path) => unsearched.some((folder) => below(folder, dirname(path))) && statsOf(path),
  );
  return MISSING.test(line) && unseen
    ? `${unseen} exists, but the sandbox shows it only to a command that names it. Put \`ls -d ${unseen} &&\` first.`
    : undefined;
}

/** Seatbelt has one error for all that it refuses, so what was refused is told from what the line names. */
function hintWithoutMounts(
  line: string,
  { survey, cwd, home, background, unsearched }: Circumstances,
  mentioned: (among: string[]) => string | undefined,
): string | undefined {
  if (SYSTEM_TRUST.test(line))
    return `The sandbox keeps commands from macOS' own check of certificates, which this program uses. ${UNCONFINED}`;
  if (GIT_SETTINGS.test(line) || (/\.git\/config\b/.test(line) && DENIED.test(line)))
    return `A confined command cannot change git's settings here, nor read them if they hold a password. ${UNCONFINED}`;
  if (!/not permitted|EPERM/i.test(line)) return undefined;

  const shown = (path: string) => below(survey.root, path) ?? path;
  const denied = mentioned(survey.writeDenied);
  if (denied) return `A rule keeps ${shown(denied)} from being changed.`;
  const repository = mentioned(survey.gitFolders);
  if (repository) {
    return background
      ? `A background command cannot change ${shown(repository)}. Run it in the foreground.`
      : `The sandbox keeps the settings, hooks and objects in ${shown(repository)} as they are. ${UNCONFINED}`;
  }
  const guarded = mentioned([...survey.protectedPaths, ...survey.settingsFolders]);
  if (guarded)
    return `${shown(guarded)} is protected. Change it with a file tool, which asks a person. ${UNCONFINED}`;
  if (/socket|\.sock\b|\b(listen|connect|bind)\b/i.test(line))
    return `A command reaches only its session's own servers and the sockets in $TMPDIR, and all else through the proxy in HTTPS_PROXY. ${UNCONFINED}`;
  const outside = pathsIn(line, cwd, home).findLast((path) => !below(survey.root, path));
  if (!outside)
    return `The sandbox may have refused this, as it does moving a folder that holds a secret file. ${UNCONFINED}`;
  const toRead = unsearched.some((folder) => below(folder, outside)) && statsOf(outside);
  return `The sandbox refused ${outside}. A command writes only to the workspace and $TMPDIR${toRead ? ', and reads there only what its line names' : ''}. ${UNCONFINED}`;
}
