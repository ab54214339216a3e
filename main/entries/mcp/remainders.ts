import { LRUCache } from 'lru-cache';
import { ReinsError } from '../../../shared/errors';
import { MiB } from '../../../shared/limits';
import type { Result } from '../../../shared/trace';
import { randomId } from '../../base/digest';
import { headWithin } from '../../base/json-size';
import type { Session } from '../../core/sessions/session';
import { DATA_BUDGET, withinBudget } from './budget';

/** What did not fit in results, for `read_more`. It has passed the gate already, and is masked. */
export class Remainders {
  private readonly kept = new LRUCache<string, { agentId: string; trace_id: string; text: string }>({
    max: 1000,
    maxSize: 64 * MiB,
    sizeCalculation: ({ text }) => 2 * text.length + 1,
  });

  /** Gives what fits, and keeps the rest for this agent. */
  fit({ agent }: Session, result: Result): Result {
    return withinBudget(result, (text) => {
      const id = randomId().slice(0, 12);
      this.kept.set(id, { agentId: agent.id, trace_id: result.trace_id, text });
      return id;
    });
  }

  read(session: Session, id: string, offset: number): Result {
    session.ended.throwIfAborted();
    const kept = this.kept.get(id);
    if (kept?.agentId !== session.agent.id)
      throw new ReinsError(
        'NOT_FOUND',
        'Nothing is held under that id any longer. Repeat the call, and ask for less.',
      );
    const { trace_id, text } = kept;
    const content = headWithin(text.slice(offset), DATA_BUDGET);
    const next_offset = offset + content.length;
    if (next_offset >= text.length) return { status: 'ok', trace_id, content, message: 'This is the end.' };
    const message = `It has ${text.length} characters. Go on with offset ${next_offset}.`;
    return { status: 'ok', trace_id, content, next_offset, message };
  }
}
