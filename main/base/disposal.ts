import { toReinsError } from '../../shared/errors';

export type Defer = (dispose: () => unknown) => void;

/** What is deferred while building runs in reverse on `close`, or at once if the building fails. */
export async function withDisposal<T>(
  build: (defer: Defer) => Promise<T>,
): Promise<T & { close(): Promise<void> }> {
  const disposers: (() => unknown)[] = [];
  let closing: Promise<void> | undefined;
  const close = () => (closing ??= disposeAll(disposers));
  try {
    return { ...(await build((dispose) => disposers.push(dispose))), close };
  } catch (error) {
    await close().catch(() => {});
    throw toReinsError(error);
  }
}

async function disposeAll(disposers: (() => unknown)[]): Promise<void> {
  const failures: unknown[] = [];
  for (const dispose of disposers.reverse()) {
    try {
      await dispose();
    } catch (error) {
      failures.push(error);
    }
  }
  if (failures.length > 0) throw failures[0];
}
