import type { ListedTrace } from '../../shared/trace-key';
import { Notice } from '../ui/notice';

/** What a hub knows against taking a device's record at its word. */
export function Doubts({ trace: { source }, unproven }: { trace: ListedTrace; unproven?: boolean }) {
  return (
    <>
      {unproven && (
        <Notice tone="bad">
          The device says that this was decided with a passkey, but no signature of this team’s people bears
          that out.
        </Notice>
      )}
      {source?.cause === 'fork' && (
        <Notice tone="warn">
          The device sent this after its trail had been rewritten or restored. The hub keeps the earlier
          version too.
        </Notice>
      )}
    </>
  );
}
