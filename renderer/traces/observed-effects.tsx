import { Undo2 } from 'lucide-react';
import { useState } from 'react';
import type { Effects, Trace } from '../../shared/trace';
import { Button } from '../ui/button';
import { Notice } from '../ui/notice';
import { SafeText } from '../ui/safe-text';
import { Section } from '../ui/screen';
import { ChangedFile } from './changed-file';
import { useIsBundle } from './trail-view';
import { UndoDialog } from './undo-dialog';

export function ObservedEffects({ trace, effects }: { trace: Trace; effects: Effects }) {
  const { files, complete, note } = effects;
  const [undoing, setUndoing] = useState(false);
  const bundle = useIsBundle();
  const byCommand = trace.action.startsWith('tool/exec/');
  return (
    <Section
      title="Effects"
      description={complete && files.length === 0 && 'No file was seen to change.'}
      actions={
        !bundle &&
        files.length > 0 && (
          <Button icon={Undo2} onClick={() => setUndoing(true)}>
            Undo…
          </Button>
        )
      }
    >
      {!complete && (
        <Notice tone="warn">
          <strong>The {files.length > 0 && 'full '}effect is unknown.</strong>{' '}
          {note && <SafeText text={note} />}
        </Notice>
      )}
      {files.map((file) => (
        <ChangedFile key={file.path} file={file} byCommand={byCommand} />
      ))}
      {undoing && <UndoDialog id={trace.id} onClose={() => setUndoing(false)} />}
    </Section>
  );
}
