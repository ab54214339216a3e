/** Resolves when a command that serves is told to stop. Losing the terminal's reader is no reason to. */
export function untilStopped(): Promise<unknown> {
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});
  return new Promise((resolve) =>
    ['SIGINT', 'SIGTERM', 'SIGHUP'].forEach((signal) => process.on(signal, resolve)),
  );
}
