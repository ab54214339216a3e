import { type FSWatcher, watch } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Clock } from '../../../../shared/clock';
import { ReinsError } from '../../../../shared/errors';
import { formatBytes } from '../../../../shared/limits';
import { identityOf } from '../../file-probes';
import { MEMORY_BYTES } from '../../process-group';
import type { Inside } from './inside';
import type { Cover } from './mounts';

const LOOK_EVERY_MS = 250;

/**
 * Tells when a command's bounds no longer hold: when it takes too much memory, or when a file that a mount covers is
 * removed or replaced from outside, which lifts the mount.
 */
export class Watchdog {
  private readonly controller = new AbortController();
  readonly breached = this.controller.signal;
  private readonly covers: (Cover & { identity?: string })[];
  private readonly watchers: FSWatcher[];
  private cancel = () => {};
  private closed = false;

  constructor(
    covers: Cover[],
    private readonly inside: Inside,
    private readonly clock: Clock,
  ) {
    this.covers = covers.map((cover) => ({ ...cover, identity: identityOf(cover.path) }));
    const names = new Set(covers.map(({ path }) => path));
    this.watchers = [...new Set(covers.map(({ path }) => dirname(path)))].flatMap((folder) => {
      try {
        const look = (_: string, name: string | null) =>
          names.has(join(folder, name ?? '')) && this.lookAtCovers();
        return watch(folder, { persistent: false }, look).on('error', () => {});
      } catch {
        // The system has no watcher to spare, so the regular look has to do.
        return [];
      }
    });
    this.lookLater();
  }

  lifted(): string[] {
    const isLifted = ({ path, identity, movable }: (typeof this.covers)[number]) => {
      const now = identityOf(path);
      return now !== identity && !(movable && now === undefined);
    };
    return this.covers.filter(isLifted).map(({ path }) => path);
  }

  close(): void {
    this.closed = true;
    this.cancel();
    for (const watcher of this.watchers) watcher.close();
  }

  private lookLater(): void {
    if (this.closed) return;
    this.cancel = this.clock.after(LOOK_EVERY_MS, () => {
      this.lookAtCovers();
      void this.lookAtMemory().then(() => this.lookLater());
    });
  }

  private lookAtCovers(): void {
    const [lost] = this.lifted();
    if (!lost) return;
    const message = `The command was stopped, because ${lost} was removed or replaced from outside, which lifted the sandbox's cover on it. Start it again.`;
    this.controller.abort(new ReinsError('SANDBOX_FAILED', message));
  }

  private async lookAtMemory(): Promise<void> {
    if ((await this.inside.memory()) <= MEMORY_BYTES) return;
    const message = `The command was stopped at ${formatBytes(MEMORY_BYTES)} of memory.`;
    this.controller.abort(new ReinsError('LIMIT_EXCEEDED', message));
  }
}
