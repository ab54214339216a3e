import type { Toolchain } from '../../toolchain';

export interface Programs {
  bwrap: string;
  socat: string;
  bash: string;
  /** Without it, each command has a network of its own. */
  nsenter?: string;
  /** It makes the system calls of Landlock, for which Node has no binding. */
  perl?: string;
  /** From sandbox-runtime. It forbids Unix sockets and further namespaces, and hides the relays. */
  applySeccomp: string;
  /** A PATH on which nothing can be planted. */
  path: string;
}

/** None comes from below `root`. */
export async function findPrograms(toolchain: Toolchain, root: string): Promise<Programs> {
  const [bwrap, socat, bash, nsenter, perl] = ['bwrap', 'socat', 'bash', 'nsenter', 'perl'].map((name) =>
    toolchain.find(name, root),
  );
  if (!bwrap || !socat || !bash) {
    throw new Error('The sandbox needs bubblewrap and socat. Install both, then restart Reins.');
  }
  const runtime = await import('@anthropic-ai/sandbox-runtime/dist/sandbox/generate-seccomp-filter.js');
  const found = await runtime.getApplySeccompBinaryPathAsync();
  if (!found) throw new Error(`The sandbox has no system-call filter for ${process.arch}.`);
  // A packaged app keeps its programs beside the archive.
  const applySeccomp = found.replace('/app.asar/', '/app.asar.unpacked/');
  return { bwrap, socat, bash, nsenter, perl, applySeccomp, path: toolchain.pathOutside(root) };
}
