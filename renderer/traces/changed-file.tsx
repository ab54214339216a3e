import type { FileChange } from '../../shared/trace';
import { ChangeBadge } from '../ui/diff';
import { SafeText } from '../ui/safe-text';

/** Reins sees what changed during a command, but not whether the command changed it. */
export function ChangedFile({ file, byCommand }: { file: FileChange; byCommand: boolean }) {
  return (
    <span className="cluster">
      <ChangeBadge change={file.change} />
      <code>
        <SafeText text={file.path} />
      </code>
      {byCommand && <span className="muted">changed while this ran</span>}
    </span>
  );
}
