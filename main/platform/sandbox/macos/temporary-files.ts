import { mkdirSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';

/** macOS' own `mktemp` passes over TMPDIR unless it is given a template, so this gives it one. */
const MKTEMP = `#!/bin/sh
flags= prefix=tmp
while getopts :dqut: option; do
  case $option in
    t) prefix=$OPTARG ;;
    d | q | u) flags="$flags -$option" ;;
    *) exec /usr/bin/mktemp "$@" ;;
  esac
done
shift $((OPTIND - 1))
[ $# -gt 0 ] || set -- "\${TMPDIR%/}/$prefix.XXXXXXXXXX"
exec /usr/bin/mktemp $flags "$@"
`;

/** Leads programs to the session's `temporary` folder, since they can write to none of the machine's. */
export function temporaryFiles(temporary: string, own: string, path = '/usr/bin:/bin'): NodeJS.ProcessEnv {
  const bin = join(own, 'bin');
  mkdirSync(bin);
  writeFileSync(join(bin, 'mktemp'), MKTEMP, { mode: 0o755 });
  return {
    PATH: `${bin}${delimiter}${path}`,
    TMPDIR: temporary,
    // Where zsh keeps a here-document.
    TMPPREFIX: join(temporary, 'zsh'),
    // The user's own caches say which compiler to run and what it has compiled, so a command gets others.
    xcrun_db: join(temporary, 'xcrun_db'),
    CLANG_MODULE_CACHE_PATH: join(temporary, 'clang'),
  };
}
