import { mkdir } from 'node:fs/promises';
import type { Session } from '../../../core/sessions/session';
import type { ProcessSpec } from '../../../platform/process-group';
import type { Bounds, Confinement, Place, SandboxBackEnd } from '../../../platform/sandbox/back-end';
import { removeTree } from '../staging/tree';
import type { SandboxFolders } from './folders';

interface Used {
  opened: Promise<{ place: Place; folder: string }>;
  commands: number;
}

/** The temporary folder and the network of each session. They go when it has ended, and its last command has. */
export class SessionPlaces {
  private readonly used = new Map<Session, Used>();
  private removing: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly backEnd: SandboxBackEnd,
    private readonly folders: SandboxFolders,
  ) {}

  async confine(session: Session, launch: ProcessSpec, bounds: Bounds): Promise<Confinement> {
    const used = this.used.get(session) ?? this.open(session);
    used.commands++;
    const leave = () => {
      used.commands--;
      if (session.ended.aborted) this.remove(session);
    };
    try {
      const { place, folder } = await used.opened;
      // The user may have emptied their cache meanwhile.
      await mkdir(folder, { recursive: true, mode: 0o700 });
      const confinement = await place.confine(launch, bounds);
      return { ...confinement, release: () => confinement.release().then(leave) };
    } catch (error) {
      leave();
      throw error;
    }
  }

  async close(): Promise<void> {
    for (const session of this.used.keys()) this.remove(session);
    await this.removing;
  }

  private open(session: Session): Used {
    const opened = this.folders
      .make('tmp')
      .then((folder) => ({ folder, place: this.backEnd.newPlace(folder) }));
    const used = { opened, commands: 0 };
    this.used.set(session, used);
    session.ended.addEventListener('abort', () => this.remove(session), { once: true });
    return used;
  }

  /** What cannot be removed now is removed at the next start. */
  private remove(session: Session): void {
    const used = this.used.get(session);
    if (!used || used.commands > 0) return;
    this.used.delete(session);
    this.removing = Promise.allSettled([
      this.removing,
      used.opened.then(({ folder }) => removeTree(folder)),
    ]).then(() => {});
  }
}
