import type { ReactNode } from 'react';
import type { FileChange } from '../../shared/trace';
import { ChangeBadge } from '../ui/diff';
import { SafeText } from '../ui/safe-text';

/** Reins sees what changed during a command, but not whether the command changed it. */
export function ChangedFile({
  file,
  byCommand,
  children,
}: {
  file: FileChange;
  byCommand: boolean;
  children?: ReactNode;
}) {
  return (
    <span className="cluster">
      <ChangeBadge change={file.change} />
      <code>
        <SafeText text={file.path} />
      </code>
      {byCommand && <span className="muted">changed while this ran</span>}
      {children}
    </span>
  );
}
