import type { memoryMethods } from '../../../shared/console/memory';
import type { Handlers } from '../../core/console/handlers';
import { type Feature, inWorkspace } from '../../core/features';
import type { Needs } from '../services';
import { listNotes, readNote, saveNote, searchNotes } from './memory-tools';
import { Notes } from './notes';

export function startMemory({
  state,
  trail,
  clock,
  redactor,
  changes,
}: Needs<'state' | 'trail' | 'clock' | 'redactor' | 'changes'>): Feature {
  const notes = new Notes(state.collection('note'), trail, clock, changes.notifier('notes'));
  const methods: Handlers<typeof memoryMethods> = {
    notes: () => notes.all().map(({ content, ...heading }) => heading),
    note({ id }) {
      const note = notes.get(id);
      // G7: a secret can become known after the note was saved.
      return { ...note, content: redactor.maskFor(note.workspace)(note.content) };
    },
    deleteNote: ({ id }, by) => notes.delete(notes.get(id), by),
  };
  return {
    actions: {
      'tool/memory/save': { reins: saveNote(notes, redactor) },
      'tool/memory/list': { reins: listNotes(notes, redactor) },
      'tool/memory/read': { reins: readNote(notes) },
      'tool/memory/search': { reins: searchNotes(notes, redactor) },
    },
    offers: inWorkspace,
    methods,
  };
}
