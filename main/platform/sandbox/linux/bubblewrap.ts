import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { ProcessSpec } from '../../process-group';
import { proxyVariables } from '../proxy';
import { LANDLOCK_ENV, landlocked } from './landlock';
import type { Mount } from './mounts';
import type { Membership } from './network';
import type { Programs } from './programs';
import { TMP } from './temporary-folder';

/** The files of one confined command, in a folder made for it. */
export const layoutOf = (folder: string) => ({
  folder,
  info: join(folder, 'info.json'),
  proxySocket: join(folder, 'proxy.sock'),
  inwardFolder: join(folder, 'in'),
  inwardSocket: join(folder, 'in', 'relay.sock'),
});

export interface Enclosure {
  programs: Programs;
  layout: ReturnType<typeof layoutOf>;
  mounts: Mount[];
  network: Pick<Membership, 'holder' | 'proxyPort'>;
  /** Whether Landlock guards the host's Unix sockets. Otherwise a system-call filter forbids them all. */
  hasSockets: boolean;
  /** Where it may reach the sockets of the session's other commands. */
  sharedSockets: string[];
}

/** Starts the two relays, and then the command. If the machine runs out of memory, the kernel ends the command first. */
const entryScript = (proxyPort: number) => `
export SOCAT=$1; command_path=$2; shift 2
"$SOCAT" TCP4-LISTEN:${proxyPort},bind=127.0.0.1,reuseaddr,fork,backlog=512 UNIX-CONNECT:/dev/reins/proxy.sock &>/dev/null &
relay=$!
"$SOCAT" UNIX-LISTEN:/dev/reins/in/relay.sock,fork,backlog=512 'EXEC:/bin/sh /dev/reins/inward.sh,nofork' &>/dev/null &
until { : </dev/tcp/127.0.0.1/${proxyPort}; } 2>/dev/null; do kill -0 $relay || exit; sleep 0.002; done
{ echo 1000 >/proc/self/oom_score_adj; } 2>/dev/null
unset SOCAT
PATH=$command_path SRT_ALLOW_NESTED_USERNS=0 exec "$@"`;

const INWARD = 'read -r address && exec "$SOCAT" FD:0 "TCP:$address"\n';

/** Wraps a launch so that it sees the machine read-only, changed by `mounts`, with no network but the proxy. */
export function bubblewrap({ argv, cwd, env }: ProcessSpec, enclosure: Enclosure): ProcessSpec {
  const { programs, layout, mounts, network } = enclosure;
  const { folder, inwardFolder, info } = layout;
  mkdirSync(inwardFolder);
  writeFileSync(join(folder, 'inward.sh'), INWARD);

  const guard = socketGuard(enclosure);
  const joining =
    programs.nsenter && network.holder
      ? [programs.nsenter, '--target', network.holder, '--user', '--net', '--preserve-credentials']
      : undefined;
  const options = [
    ['--die-with-parent', '--unshare-user', '--unshare-pid', '--unshare-ipc', '--cap-drop', 'ALL'],
    joining ? [] : ['--unshare-net'],
    guard.options,
    ['--ro-bind', '/', '/', '--dev', '/dev', '--proc', '/proc'],
    // Root is the owner of these files, which change the whole machine.
    ['/proc/sys', '/proc/sysrq-trigger'].flatMap((path) =>
      guard.coversProc ? ['--ro-bind-try', path, path] : [],
    ),
    ...mounts.map((mount, at) => optionsFor(mount, join(folder, `copy-${at}`))),
    ['--ro-bind', folder, '/dev/reins', '--bind', inwardFolder, '/dev/reins/in'],
    // Last, since a hidden folder may have had to take a mount point.
    ...mounts.filter(({ as }) => as === 'empty').map(({ path }) => ['--remount-ro', path]),
    ['--chdir', cwd, '--info-fd', '4'],
  ].flat();
  const script = entryScript(network.proxyPort);
  const entry = [programs.bash, '--norc', '-c', script, 'reins', programs.socat, env.PATH ?? programs.path];
  const reporting = ['/bin/sh', '-c', 'exec "$@" 4>"$0"', info];
  return {
    argv: [
      ...reporting,
      ...(joining ?? []),
      programs.bwrap,
      ...options,
      '--',
      ...entry,
      ...guard.argv,
      ...argv,
    ],
    cwd,
    env: { ...env, ...guard.env, ...proxied(enclosure), PATH: programs.path, TMPDIR: TMP },
    watchesMemory: true,
  };
}

/** Either guard also keeps the command from making namespaces, in which it could move the mounts aside. */
function socketGuard({ programs: { perl, applySeccomp }, hasSockets, sharedSockets }: Enclosure) {
  if (!hasSockets || !perl) {
    // Root needs it to map itself into the namespace that apply-seccomp makes.
    return { options: process.geteuid?.() === 0 ? ['--cap-add', 'CAP_SETFCAP'] : [], argv: [applySeccomp] };
  }
  return {
    options: ['--disable-userns'],
    argv: landlocked(perl, sharedSockets),
    env: LANDLOCK_ENV,
    coversProc: true,
  };
}

function optionsFor(mount: Mount, copy: string): string[] {
  const { path } = mount;
  switch (mount.as) {
    case 'writable':
    case 'replaced':
      return ['--bind', mount.source ?? path, path];
    case 'shown':
    case 'read-only':
      return ['--ro-bind', mount.source ?? path, path];
    case 'empty':
      return ['--tmpfs', path];
    case 'unreadable':
      // A device cannot be opened there. An empty file could be committed in place of the real one.
      return ['--ro-bind', '/dev/null', path];
    case 'copy':
      writeFileSync(copy, mount.content);
      return ['--ro-bind', copy, path];
  }
}

function proxied({ programs: { socat }, network: { proxyPort } }: Enclosure): NodeJS.ProcessEnv {
  return {
    ...proxyVariables(`http://127.0.0.1:${proxyPort}`),
    GIT_SSH_COMMAND: `ssh -o ControlPath=none -o 'ProxyCommand="${socat}" - PROXY:127.0.0.1:%h:%p,proxyport=${proxyPort}'`,
  };
}
