import type { Trace } from '../../../shared/trace';
import type { OpenTraceRecord } from '../../storage/chain/event-store';
import type { Trail } from './trail';

/** G3: ends the traces that the last run left open, and gives them. Nothing is run again. */
export async function endOpenTraces(trail: Trail): Promise<OpenTraceRecord[]> {
  trail.dropUnclaimedContent();
  const open = trail.openTraces();
  await Promise.all(
    open.map((record) =>
      trail.append({ type: 'trace.ended', trace: { ...record.trace, ...outcomeOf(record) } }, record.content),
    ),
  );
  return open;
}

function outcomeOf({ started, trace: { runner } }: OpenTraceRecord): Partial<Trace> {
  if (!started) {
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
