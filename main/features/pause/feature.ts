import type { pauseMethods } from '../../../shared/console/pause';
import type { Approvals } from '../../core/approvals/approvals';
import type { Handlers } from '../../core/console/handlers';
import type { Feature } from '../../core/features';
import type { Needs } from '../services';

export function startPause({ pause }: Needs<'pause'>, approvals: Approvals): Feature {
  const methods: Handlers<typeof pauseMethods> = {
    setPaused({ paused }, by) {
      pause.set(paused, by);
      if (paused)
        approvals.denyThoseInPages({ outcome: 'denied', comment: 'All agents were paused.', ...by });
    },
    pausedWork: () => pause.work(),
    stopPausedWork: ({ id }) => pause.stop(id),
  };
  return { methods };
}
