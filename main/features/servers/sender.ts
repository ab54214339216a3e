import type { Clock } from '../../../shared/clock';
import { ReinsError } from '../../../shared/errors';
import { SECOND } from '../../../shared/limits';
import { Deadline } from '../../base/deadline';
import type { Run } from '../../core/gate/executor';
import type { Message } from './connection';
import type { Questions } from './questions';
import type { Servers } from './servers';

/** Sends one message that has passed the gate, and waits for its answer within the server's timeout. */
export class Sender {
  constructor(
    private readonly servers: Servers,
    private readonly questions: Questions,
    private readonly clock: Clock,
  ) {}

  /** `acceptance` is the signal that withdraws a call whose tool has changed. */
  async send(
    server: string,
    message: Message,
    run: Run,
    acceptance?: AbortSignal,
  ): Promise<Record<string, unknown>> {
    const { servers, questions, clock } = this;
    // Starting it compares its tools, which may withdraw this call.
    const connection = await unlessAborted(servers.supervisorOf(server).ready(), run.signal);

    const { timeoutS } = servers.get(server);
    const call = new AbortController();
    const late = `${server} did not answer within its timeout of ${timeoutS} s, so the call may or may not have run. Check before repeating it.`;
    const deadline = new Deadline(clock, timeoutS * SECOND);
    const cancelTimer = deadline.start(() => call.abort(new ReinsError('OUTCOME_UNKNOWN', late)));
    // A definition that changes now is too late to matter to a call that has been sent.
    const cancel = () => run.signal.reason !== acceptance?.reason && call.abort(run.signal.reason);
    run.signal.addEventListener('abort', cancel);
    run.step('sent', server);
    try {
      return await connection.call({
        message,
        traceparent: run.traceparent,
        signal: call.signal,
        onProgress: (report) => run.progress(report),
        ask: (params, certain, signal) =>
          deadline.excluding(() => questions.put({ server, params, certain }, run, signal)),
      });
    } finally {
      cancelTimer();
      run.signal.removeEventListener('abort', cancel);
      servers.noteAnswer(server);
    }
  }
}

async function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  const aborted = new Promise((resolve) => signal.addEventListener('abort', resolve, { once: true }));
  await Promise.race([work, aborted]);
  signal.throwIfAborted();
  return work;
}
