import type { memoryMethods } from '../../../shared/console/memory';
import type { Parts } from '../../control-plane';
import type { Handlers } from '../../core/console/handlers';

export function memoryHandlers({ notes, redactor, person }: Parts): Handlers<typeof memoryMethods> {
  return {
    notes: () => notes.all().map(({ content, ...heading }) => heading),
    note({ id }) {
      const note = notes.get(id);
      // G7: a secret can become known after the note was saved.
      return { ...note, content: redactor.maskFor(note.workspace)(note.content) };
    },
    deleteNote: ({ id }) => notes.delete(notes.get(id), person()),
  };
}
