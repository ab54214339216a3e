/** The argument that follows `sandbox-exec -p` in a line of sandbox-runtime's, which quotes it for a shell. */
const PROFILE_ARGUMENT = /\/usr\/bin\/sandbox-exec -p '((?:[^']|'"'"')*)' /;

/**
 * What programs need of macOS in order to run at all, as sandbox-runtime has it. It lets them read every file, write
 * none and connect nowhere. The library's own rules for files are not used, since they depend on Reins' current folder
 * and cannot nest one exception in another.
 */
export async function baseProfile(): Promise<string> {
  const runtime = await import('@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js');
  const line = runtime.wrapCommandWithSandboxMacOS({
    command: 'reins',
    binShell: '/bin/sh',
    needsNetworkRestriction: true,
    // Without it, no program can watch a folder.
    allowMachLookup: ['com.apple.FSEvents'],
    readConfig: undefined,
    // In this place `allowByDefault` allows nothing. It only leaves out the library's own list of protected names.
    writeConfig: { allowOnly: [], denyWithinAllow: [], allowByDefault: true },
  });
  const quoted = PROFILE_ARGUMENT.exec(line)?.[1];
  if (!quoted) throw new Error('sandbox-runtime gave no profile.');
  // The tag marks each refusal in the system's log.
  return quoted.replaceAll(`'"'"'`, "'").replace(/CMD64_\S+_SBX/g, 'Reins');
}
