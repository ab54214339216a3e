import { StickyNote } from 'lucide-react';
import { useState } from 'react';
import type { Note } from '../../shared/console/memory';
import { call } from '../console/transport';
import { useQuery } from '../console/use-query';
import { Blocks } from '../ui/blocks';
import { Button } from '../ui/button';
import { ConfirmButton } from '../ui/confirm-button';
import { Dialog } from '../ui/dialog';
import { Failure } from '../ui/notice';
import { SafeText } from '../ui/safe-text';
import { Section } from '../ui/screen';
import { Time } from '../ui/time';

export function NotesSection() {
  const notes = useQuery('notes', {});
  return (
    <Section
      title="Notes"
      description="What agents have saved for later sessions in a workspace. Traces keep their own copy of a note, even after you delete it."
    >
      <Failure of={notes} />
      <div className="panel">
        {notes.data?.length === 0 && (
          <p className="panel-row muted">
            None yet. Ask an agent to remember something, and approve its note.
          </p>
        )}
        {notes.data
          ?.toSorted((a, b) => a.workspace.localeCompare(b.workspace))
          .map((note) => (
            <NoteRow key={note.id} {...note} />
          ))}
      </div>
    </Section>
  );
}

function NoteRow({ id, name, workspace, agent, savedAt }: Omit<Note, 'content'>) {
  const [reading, setReading] = useState(false);
  return (
    <div className="panel-row" role="group" aria-label={name}>
      <StickyNote />
      <div className="grow">
        <strong>
          <SafeText text={name} />
        </strong>
        <p className="muted">
          Saved by <SafeText text={agent} /> <Time at={savedAt} />, in <SafeText text={workspace} />
        </p>
      </div>
      <div className="cluster">
        <Button onClick={() => setReading(true)}>Read</Button>
        <ConfirmButton
          label="Delete"
          question="Delete this note?"
          onConfirm={() => call('deleteNote', { id })}
        >
          Agents can no longer read <SafeText text={name} />. Traces keep their own copy of it.
        </ConfirmButton>
      </div>
      {reading && <NoteDialog id={id} name={name} onClose={() => setReading(false)} />}
    </div>
  );
}

function NoteDialog({ id, name, onClose }: { id: string; name: string; onClose: () => void }) {
  const note = useQuery('note', { id });
  return (
    <Dialog title="Note" onClose={onClose}>
      <Failure of={note} />
      {note.data && <Blocks blocks={[{ kind: 'code', label: name, text: note.data.content }]} />}
    </Dialog>
  );
}
