import '../history/history.css';
import { useState } from 'react';
import type { UndoPreview } from '../../shared/console/history';
import { call } from '../console/transport';
import { useAction } from '../console/use-action';
import { useQuery } from '../console/use-query';
import { Blocks } from '../ui/blocks';
import { Button } from '../ui/button';
import { Dialog } from '../ui/dialog';
import { count } from '../ui/format';
import { Failure, Notice } from '../ui/notice';
import { SafeText } from '../ui/safe-text';
import { ChangedFile } from './changed-file';

/** A command can change thousands of files, and each diff can be long. */
const MOST_OPEN_PREVIEWS = 5;

export function UndoDialog({ id, onClose }: { id: string; onClose: () => void }) {
  const preview = useQuery('undoPreview', { id });
  return (
    <Dialog title="Undo changes" onClose={onClose}>
      <Failure of={preview} />
      {preview.data === undefined && !preview.error && <p className="muted">Loading the preview…</p>}
      {preview.data === null && (
        <Notice tone="neutral">
          The earlier content of these files is not kept, so they cannot be restored.
        </Notice>
      )}
      {preview.data && <UndoChoice id={id} preview={preview.data} onClose={onClose} />}
    </Dialog>
  );
}

function UndoChoice({ id, preview, onClose }: { id: string; preview: UndoPreview; onClose: () => void }) {
  const byCommand = preview.by === 'command';
  const restorable = preview.files.filter((file) => 'undo' in file).map(({ path }) => path);
  const [ticked, setTicked] = useState(new Set(byCommand ? [] : restorable));
  const [restored, setRestored] = useState<number>();
  const paths = restorable.filter((path) => ticked.has(path));
  const all = paths.length === restorable.length;
  const undo = useAction(() => call('undo', { id, paths }).then(() => setRestored(paths.length)));

  function toggle(path: string) {
    const next = new Set(ticked);
    if (!next.delete(path)) next.add(path);
    setTicked(next);
  }

  if (restored !== undefined) {
    return (
      <>
        <Notice tone="good">
          Undid the changes to {count(restored, 'file')}. The undo has its own trace.
        </Notice>
        <div className="cluster end">
          <Button autoFocus onClick={onClose}>
            Done
          </Button>
        </div>
      </>
    );
  }
  return (
    <>
      {byCommand && (
        <p>You may have saved some of these files yourself while the command ran. Tick those to put back.</p>
      )}
      <ul className="panel rollback-files">
        {preview.files.map((file) => (
          <UndoRow
            key={file.path}
            file={file}
            byCommand={byCommand}
            open={preview.files.length <= MOST_OPEN_PREVIEWS}
            ticked={ticked.has(file.path)}
            onToggle={() => toggle(file.path)}
          />
        ))}
      </ul>
      <Failure of={undo} />
      <div className="cluster end">
        {restorable.length > 1 && (
          <Button onClick={() => setTicked(new Set(all ? [] : restorable))}>
            {all ? 'Tick none' : 'Tick all'}
          </Button>
        )}
        <span className="grow" />
        <Button onClick={onClose}>Cancel</Button>
        <Button variant="primary" busy={undo.busy} disabled={paths.length === 0} onClick={() => undo.run()}>
          Undo {count(paths.length, 'file')}
        </Button>
      </div>
    </>
  );
}

interface UndoRowProps {
  file: UndoPreview['files'][number];
  byCommand: boolean;
  open: boolean;
  ticked: boolean;
  onToggle: () => void;
}

function UndoRow({ file, byCommand, open, ticked, onToggle }: UndoRowProps) {
  const [shown, setShown] = useState(open);
  const restorable = 'undo' in file;
  return (
    <li>
      <label className="line">
        <input type="checkbox" disabled={!restorable} checked={restorable && ticked} onChange={onToggle} />
        <ChangedFile file={file} byCommand={byCommand} />
      </label>
      {restorable ? (
        <details open={shown} onToggle={({ currentTarget }) => setShown(currentTarget.open)}>
          <summary className="muted">What undoing does</summary>
          {shown && <Blocks blocks={[file.undo]} />}
        </details>
      ) : (
        <Notice tone="warn">
          <strong>Cannot be restored.</strong> <SafeText text={file.obstacle} />
        </Notice>
      )}
    </li>
  );
}
