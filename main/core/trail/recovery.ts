import type { Trace } from '../../../shared/trace';
import type { Trail } from './trail';

/** G3: ends the traces that the last run left open. Nothing is run again. */
export function endOpenTraces(trail: Trail): void {
  for (const { trace, content } of trail.openTraces().reverse()) {
    trail.recordTrace({ type: 'trace.ended', trace: { ...trace, ...outcomeOf(trace) } }, content);
  }
}

function outcomeOf({ steps, runner }: Trace): Partial<Trace> {
  if (!steps.some(({ name }) => name === 'started')) {
    return {
      status: 'denied',
      code: 'APPROVAL_EXPIRED',
      message: 'The request expired by restart, before it could run. Ask again if it is still needed.',
    };
  }
  if (runner === 'client')
    return {
      status: 'unknown',
      code: 'OUTCOME_UNKNOWN',
      message: 'Reins stopped before the client reported on this.',
    };
  return {
    status: 'interrupted',
    code: 'INTERRUPTED',
    message:
      'Reins stopped while this may have been running. It was not run again. Check its effects before repeating it.',
    effects: { files: [], complete: false, note: 'Reins stopped before it could look.' },
  };
}
