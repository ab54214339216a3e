import type { Clock } from '../../../shared/clock';
import type { Note } from '../../../shared/console/memory';
import { ReinsError } from '../../../shared/errors';
import type { Person } from '../../../shared/trace';
import { sha256 } from '../../base/digest';
import type { Trail } from '../../core/trail/trail';
import type { Collection } from '../../storage/state';

const idOf = (workspace: string, name: string) => sha256(`${workspace}\0${name}`);

/** What agents have saved for later, by workspace and name. */
export class Notes {
  constructor(
    private readonly stored: Collection<Note>,
    private readonly trail: Trail,
    private readonly clock: Clock,
    private readonly onChange: () => void,
  ) {}

  all(): Note[] {
    return this.stored.all().sort((a, b) => a.name.localeCompare(b.name));
  }

  of(workspace: string): Note[] {
    return this.all().filter((note) => note.workspace === workspace);
  }

  find(workspace: string, name: string): Note | undefined {
    return this.stored.get(idOf(workspace, name));
  }

  get(id: string): Note {
    const note = this.stored.get(id);
    if (!note) throw new ReinsError('NOT_FOUND', 'That note has been deleted.');
    return note;
  }

  save(note: Omit<Note, 'id' | 'savedAt'>): void {
    this.stored.put({ ...note, id: idOf(note.workspace, note.name), savedAt: this.clock.now() });
    this.onChange();
  }

  delete({ id, name, workspace }: Note, by: Person): void {
    this.trail.change(
      {
        type: 'memory.deleted',
        summary: `The note ${name} of ${workspace} was deleted.`,
        by,
      },
      () => this.stored.remove(id),
    );
    this.onChange();
  }
}
