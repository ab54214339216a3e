import './history.css';
import { useState } from 'react';
import type { Output } from '../../shared/console/contract';
import type { RollbackFile, RollbackPreview, Work } from '../../shared/console/history';
import { count } from '../../shared/count';
import { call } from '../console/transport';
import { useAction } from '../console/use-action';
import { useQuery } from '../console/use-query';
import { Button } from '../ui/button';
import { Dialog } from '../ui/dialog';
import { Failure, Notice } from '../ui/notice';
import { SafeText } from '../ui/safe-text';
import { type Choice, RollbackRow } from './rollback-row';

/** Work can change thousands of files, and each diff can be long. */
const MOST_OPEN_DIFFS = 2;
const ROWS_AT_ONCE = 200;

interface DialogProps {
  work: Work;
  verb: string;
  onClose: () => void;
}

export function RollbackDialog(props: DialogProps) {
  const [previews, setPreviews] = useState(0);
  return (
    <Dialog title={`${props.verb} changes`} onClose={props.onClose}>
      <Preview key={previews} {...props} onRenew={() => setPreviews(previews + 1)} />
    </Dialog>
  );
}

interface PreviewProps extends DialogProps {
  onRenew: () => void;
}

function Preview(props: PreviewProps) {
  const preview = useQuery('rollbackPreview', props.work, { live: false });
  const [done, setDone] = useState<Output<'rollback'>>();
  return (
    <>
      <Failure of={preview} />
      {preview.data === undefined && !preview.error && <p className="muted">Comparing with the files now…</p>}
      {preview.data === null && (
        <Notice tone="neutral">History holds no changes of this work, so there is nothing to restore.</Notice>
      )}
      {preview.data && !done && <Choices {...props} preview={preview.data} onDone={setDone} />}
      {done && (
        <>
          <Notice tone="good">
            Restored {count(done.files, 'file')}. This has its own trace, where it can be undone.
          </Notice>
          <div className="cluster end">
            <Button autoFocus onClick={props.onClose}>
              Done
            </Button>
          </div>
        </>
      )}
    </>
  );
}

interface ChoicesProps extends PreviewProps {
  preview: RollbackPreview;
  onDone: (done: Output<'rollback'>) => void;
}

const urgency = ({ question, obstacle }: RollbackFile) => (question ? 2 : obstacle ? 1 : 0);

function Choices({ work, verb, preview, onDone, onClose, onRenew }: ChoicesProps) {
  // What needs the person's eye comes first.
  const files = preview.files.toSorted((a, b) => urgency(b) - urgency(a));
  const possible = preview.files.filter(({ obstacle }) => !obstacle);
  const [choices, setChoices] = useState(
    () =>
      new Map<string, Choice>(
        possible.flatMap(({ path, question }) => (question ? [] : [[path, 'restore']])),
      ),
  );
  const [rows, setRows] = useState(ROWS_AT_ONCE);
  const chosen = possible.filter(({ path }) => choices.get(path) === 'restore');
  const unanswered = possible.length - choices.size;
  const all = chosen.length === possible.length;
  const rollback = useAction(async () =>
    onDone(
      await call('rollback', {
        ...work,
        // Naming the files keeps whatever the agent has changed since this preview out of it.
        paths: chosen.map(({ path }) => path),
        restore: chosen.filter(({ question }) => question).map(({ path }) => path),
      }),
    ),
  );

  return (
    <>
      {preview.files.length === 0 ? (
        <Notice tone="neutral">The files are already as they were before this work.</Notice>
      ) : (
        <ul className="panel rollback-files">
          {files.slice(0, rows).map((file) => (
            <RollbackRow
              key={file.path}
              work={work}
              file={file}
              open={
                preview.files.length <= MOST_OPEN_DIFFS || (file === files[0] && file.question !== undefined)
              }
              choice={choices.get(file.path)}
              onChoose={(choice) => setChoices(new Map(choices).set(file.path, choice))}
            />
          ))}
          {preview.files.length > rows && (
            <li>
              <Button onClick={() => setRows(rows + ROWS_AT_ONCE)}>
                Show more of the other {count(preview.files.length - rows, 'file')}
              </Button>
            </li>
          )}
        </ul>
      )}
      <Remains {...preview} />
      {rollback.error && (
        <Notice tone="bad" action={<Button onClick={onRenew}>Preview again</Button>}>
          <SafeText text={rollback.error} multiline />
        </Notice>
      )}
      <div className="cluster end">
        {possible.length > 1 && (
          <Button
            onClick={() => setChoices(new Map(possible.map(({ path }) => [path, all ? 'keep' : 'restore'])))}
          >
            {all ? 'Keep all' : 'Restore all'}
          </Button>
        )}
        <span className="grow muted rollback-hint" role="status">
          {unanswered > 0 && `Choose what to do with ${count(unanswered, 'file')}.`}
        </span>
        <Button onClick={onClose}>Cancel</Button>
        <Button
          variant="primary"
          busy={rollback.busy}
          disabled={chosen.length === 0 || unanswered > 0}
          onClick={() => rollback.run()}
        >
          {verb} {count(chosen.length, 'file')}
        </Button>
      </div>
    </>
  );
}

function Remains({ lasting, notes }: RollbackPreview) {
  if (lasting.length + notes.length === 0) return null;
  return (
    <Notice tone="warn">
      <strong>Rolling back does not reach these.</strong>
      <ul className="rollback-remains" tabIndex={0}>
        {[...lasting.map(({ summary }) => summary), ...notes].map((text, at) => (
          <li key={at}>
            <SafeText text={text} />
          </li>
        ))}
      </ul>
    </Notice>
  );
}
