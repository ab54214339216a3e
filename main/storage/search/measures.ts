import type { Trace } from '../../../shared/trace';

/** Durations are counted in steps of a quarter of a doubling. */
const bucketOf = (ms: number) => Math.round(4 * Math.log2(Math.max(ms, 0.01)));
export const durationOf = (bucket: number) => 2 ** (bucket / 4);

/** What the overview counts of one trace. Only an action that was seen to run to its end has a duration. */
export function measuresOf({ status, duration_ms, waited_ms }: Trace) {
  const ran = status === 'ok' || status === 'error' || status === 'partial_success';
  return {
    refused: Number(status === 'denied'),
    waited: waited_ms,
    bucket: ran ? bucketOf(duration_ms) : null,
  };
}
