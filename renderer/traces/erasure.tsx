import type { Trace } from '../../shared/trace';
import { mayCall } from '../console/store';
import { call } from '../console/transport';
import { ConfirmButton } from '../ui/confirm-button';
import { Notice } from '../ui/notice';
import { SafeText } from '../ui/safe-text';
import { ExactTime } from '../ui/time';
import { useIsBundle } from './trail-view';

export function ErasedNotice({ trace: { erased } }: { trace: Trace }) {
  return (
    erased && (
      <Notice tone="neutral">
        <span>
          <SafeText text={erased.reviewer} /> erased this trace’s content on <ExactTime at={erased.at} />.
        </span>
      </Notice>
    )
  );
}

export function EraseButton({ trace: { id, status, erased } }: { trace: Trace }) {
  if (
    useIsBundle() ||
    !mayCall('eraseTrace') ||
    erased ||
    status === 'running' ||
    status === 'pending_approval'
  )
    return null;
  return (
    <div className="cluster">
      <ConfirmButton
        label="Erase content"
        question="Erase this trace’s content?"
        onConfirm={() => call('eraseTrace', { id })}
      >
        Its command, paths, diffs and output go for good, with those of the actions that it started, and its
        changes can no longer be rolled back. Who acted, when, and who allowed it stay, and the trail records
        that you erased it. Exports and telemetry that have left are not recalled, so replace a secret that
        leaked.
      </ConfirmButton>
    </div>
  );
}
