import { useState } from 'react';
import type { ChangeSet } from '../../shared/console/history';
import { count } from '../../shared/count';
import type { Block } from '../../shared/preview';
import type { Effects, FileChange, Trace } from '../../shared/trace';
import { useQuery } from '../console/use-query';
import { RollbackButton } from '../history/rollback-button';
import { Badge } from '../ui/badge';
import { Blocks } from '../ui/blocks';
import { Link } from '../ui/link';
import { Failure, Notice } from '../ui/notice';
import { SafeText } from '../ui/safe-text';
import { Section } from '../ui/screen';
import { ChangedFile } from './changed-file';
import { useIsBundle } from './trail-view';

/** A command can change thousands of files, and each diff can be long. */
const MOST_OPEN_DIFFS = 5;

interface EffectsProps {
  trace: Trace;
  effects: Effects;
  /** The diffs that the trace itself holds. */
  diffs?: Block[];
}

export function ObservedEffects(props: EffectsProps) {
  return useIsBundle() ? <EffectsSection {...props} /> : <WithHistory {...props} />;
}

function WithHistory(props: EffectsProps) {
  const { data } = useQuery('changes', { trace: props.trace.id, diffs: 'none' });
  return <EffectsSection {...props} kept={data ?? undefined} />;
}

function EffectsSection({ trace, effects, diffs = [], kept }: EffectsProps & { kept?: ChangeSet }) {
  const { complete, note, commits = [], left_out: leftOut } = effects;
  // What a command changed in the background, or as Reins stopped, was found after its trace had ended.
  const files = effects.files.length > 0 ? effects.files : (kept?.files ?? []);
  const undone = new Set(kept?.undone.map(({ path }) => path));
  const undoer = kept?.undone.at(-1)?.by;
  const byCommand = trace.action.startsWith('tool/exec/');
  return (
    <Section
      title="Effects"
      description={complete && files.length === 0 && 'No file was seen to change.'}
      actions={kept && <RollbackButton work={{ trace: trace.id }} disabled={kept.files.length === 0} />}
    >
      {undoer && (
        <Notice tone="neutral">
          {kept.files.length === 0 ? 'This was undone.' : `Undone: ${count(undone.size, 'file')}.`}{' '}
          <Link to={{ screen: 'traces', item: undoer }}>See that trace</Link>
        </Notice>
      )}
      {(!complete || note) && (
        <Notice tone="warn">
          {!complete && <strong>The {files.length > 0 && 'full '}effect is unknown. </strong>}
          {note && <SafeText text={note} />}
        </Notice>
      )}
      {commits.map(({ hash, subject }) => (
        <p key={hash}>
          Committed <code>{hash.slice(0, 10)}</code> <SafeText text={subject} />
        </p>
      ))}
      {files.map((file) => (
        <FileEffect
          key={file.path}
          file={file}
          byCommand={byCommand}
          undone={undone.has(file.path)}
          stored={diffs.filter((block) => pathOf(block) === file.path)}
          open={files.length <= MOST_OPEN_DIFFS}
          trace={kept && trace.id}
        />
      ))}
      {leftOut && (
        <p className="muted">
          History does not look into <SafeText text={leftOut.join(', ')} />.
        </p>
      )}
    </Section>
  );
}

const pathOf = (block: Block) =>
  block.kind === 'diff' ? block.path : block.kind === 'facts' && block.rows[0]?.[1];

interface FileEffectProps {
  file: FileChange;
  byCommand: boolean;
  undone: boolean;
  stored: Block[];
  open: boolean;
  /** Given if history holds its changes. */
  trace?: string;
}

function FileEffect({ file, byCommand, undone, stored, open, trace }: FileEffectProps) {
  const [shown, setShown] = useState(open && stored.length > 0);
  const name = (
    <ChangedFile file={file} byCommand={byCommand}>
      {undone && <Badge>undone</Badge>}
    </ChangedFile>
  );
  const fromHistory = trace !== undefined && !undone && <KeptDiff trace={trace} path={file.path} />;
  const diff = stored.length > 0 ? <Blocks blocks={stored} /> : fromHistory;
  if (!diff) return name;
  return (
    <details
      className="file-effect"
      open={shown}
      onToggle={({ currentTarget }) => setShown(currentTarget.open)}
    >
      <summary>{name}</summary>
      {shown && diff}
    </details>
  );
}

function KeptDiff({ trace, path }: { trace: string; path: string }) {
  const changes = useQuery('changes', { trace, paths: [path] });
  return changes.error ? <Failure of={changes} /> : <Blocks blocks={changes.data?.files[0]?.blocks ?? []} />;
}
