import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { ProcessSpec } from '../../process-group';
import type { Mount } from './mounts';

export interface Programs {
  bwrap: string;
  socat: string;
  bash: string;
  /** From sandbox-runtime. It forbids Unix sockets and further namespaces, and hides the relays. */
  applySeccomp: string;
  /** A PATH on which nothing can be planted. */
  path: string;
}

/** Inside the sandbox's own network. */
export const PROXY_PORT = 31280;

/** The files of one confined command, in a folder made for it. */
export const layoutOf = (folder: string) => ({
  folder,
  temporary: join(folder, 'tmp'),
  info: join(folder, 'info.json'),
  proxySocket: join(folder, 'proxy.sock'),
  inwardFolder: join(folder, 'in'),
  inwardSocket: join(folder, 'in', 'relay.sock'),
});

/** Starts the two relays, which need Unix sockets, and then the command, which gets none. */
const ENTRY = `
export SOCAT=$1; command_path=$2; shift 2
"$SOCAT" TCP4-LISTEN:${PROXY_PORT},bind=127.0.0.1,fork,backlog=512 UNIX-CONNECT:/dev/reins/proxy.sock &>/dev/null &
relay=$!
"$SOCAT" UNIX-LISTEN:/dev/reins/in/relay.sock,fork,backlog=512 'EXEC:/bin/sh /dev/reins/inward.sh,nofork' &>/dev/null &
until { : </dev/tcp/127.0.0.1/${PROXY_PORT}; } 2>/dev/null; do kill -0 $relay || exit; sleep 0.002; done
unset SOCAT
PATH=$command_path SRT_ALLOW_NESTED_USERNS=0 exec "$@"`;

const INWARD = 'read -r address && exec "$SOCAT" FD:0 "TCP:$address"\n';

/** Wraps a launch so that it sees the machine read-only, changed by `mounts`, with no network but the proxy. */
export function bubblewrap(
  { argv, cwd, env }: ProcessSpec,
  programs: Programs,
  layout: ReturnType<typeof layoutOf>,
  mounts: Mount[],
): ProcessSpec {
  const { folder, temporary, inwardFolder, info } = layout;
  for (const made of [temporary, inwardFolder]) mkdirSync(made);
  writeFileSync(join(folder, 'inward.sh'), INWARD);

  const options = [
    ['--die-with-parent', '--unshare-user', '--unshare-pid', '--unshare-net', '--unshare-ipc'],
    ['--cap-drop', 'ALL'],
    // Root needs it to map itself into the namespace that apply-seccomp makes.
    process.geteuid?.() === 0 ? ['--cap-add', 'CAP_SETFCAP'] : [],
    ['--ro-bind', '/', '/', '--dev', '/dev', '--proc', '/proc'],
    ...mounts.map((mount, at) => optionsFor(mount, join(folder, `copy-${at}`))),
    ['--ro-bind', folder, '/dev/reins', '--bind', inwardFolder, '/dev/reins/in'],
    ['--bind', temporary, temporary],
    // Last, since a hidden folder may have had to take a mount point.
    ...mounts.filter(({ as }) => as === 'empty').map(({ path }) => ['--remount-ro', path]),
    ['--chdir', cwd, '--info-fd', '4'],
  ].flat();
  const entry = [programs.bash, '--norc', '-c', ENTRY, 'reins', programs.socat, env.PATH ?? programs.path];
  const reporting = ['/bin/sh', '-c', 'exec "$@" 4>"$0"', info];
  return {
    argv: [...reporting, programs.bwrap, ...options, '--', ...entry, programs.applySeccomp, ...argv],
    cwd,
    env: { ...env, ...proxied(programs), PATH: programs.path, TMPDIR: temporary },
  };
}

function optionsFor(mount: Mount, copy: string): string[] {
  const { path } = mount;
  switch (mount.as) {
    case 'writable':
      return ['--bind', path, path];
    case 'read-only':
      return ['--ro-bind', path, path];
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

function proxied({ socat }: Programs): NodeJS.ProcessEnv {
  const url = `http://127.0.0.1:${PROXY_PORT}`;
  return {
    HTTP_PROXY: url,
    HTTPS_PROXY: url,
    http_proxy: url,
    https_proxy: url,
    GIT_SSH_COMMAND: `ssh -o ControlPath=none -o 'ProxyCommand="${socat}" - PROXY:127.0.0.1:%h:%p,proxyport=${PROXY_PORT}'`,
  };
}
