import type { Clock } from '../../../shared/clock';
import type { PausedWork } from '../../../shared/console/pause';
import { ReinsError } from '../../../shared/errors';
import type { Person, Trace } from '../../../shared/trace';
import { Deadline } from '../../base/deadline';
import type { Pausing } from '../../base/pausing';
import type { Preferences } from '../sessions/preferences';
import type { Call } from './call';
import type { Calls } from './calls';
import { isFromAgent } from './request';

type Work = Parameters<Pausing['holds']>[0];

/** While the person has paused all agents, their commands stand still and what has not started waits. */
export class Pause {
  /** Its timers stand still during a pause, so that nothing times out for having been paused. */
  readonly clock: Clock;
  /** With the trace that each belongs to. A background command outlives its call. */
  private readonly held = new Map<Work, Trace | undefined>();

  constructor(
    private readonly preferences: Preferences,
    private readonly calls: Calls,
    clock: Clock,
    private readonly onChange: () => void,
  ) {
    this.clock = {
      now: () => clock.now(),
      elapsed: () => clock.elapsed(),
      after: (ms, callback) => {
        const deadline = new Deadline(clock, ms);
        const release = this.hold(deadline);
        const cancel = deadline.start(() => {
          release();
          callback();
        });
        return () => {
          cancel();
          release();
        };
      },
    };
  }

  get isOn(): boolean {
    return this.preferences.paused;
  }

  set(on: boolean, by: Person): void {
    if (on === this.isOn) return;
    this.preferences.setPaused(on, by);
    for (const [work, trace] of [...this.held]) {
      if (on) work.suspend();
      else work.resume();
      if (trace && work.kill) this.calls.underWay(trace.id)?.trace.step(on ? 'suspended' : 'resumed');
    }
    this.onChange();
  }

  of(call: Call): Pausing {
    return { over: () => this.over(call), holds: (work) => this.hold(work, call.trace.trace) };
  }

  /** What a person does is never paused. */
  holdsBack({ request }: Call): boolean {
    return this.isOn && isFromAgent(request);
  }

  async over(call: Call): Promise<void> {
    const { signal } = call;
    while (this.holdsBack(call)) {
      signal.throwIfAborted();
      call.trace.heldByPause(true);
      await new Promise<void>((resolve) => {
        const wake = () => {
          signal.removeEventListener('abort', wake);
          release();
          resolve();
        };
        const release = this.hold({ suspend: () => {}, resume: wake }, call.trace.trace);
        signal.addEventListener('abort', wake);
      });
      call.trace.heldByPause(false);
    }
    signal.throwIfAborted();
  }

  /** The agents' work that the pause has caught, and that which it could not. Reads and open cards are left out. */
  work(): PausedWork[] {
    if (!this.isOn) return [];
    const listed = new Map<string, PausedWork>();
    const list = ({ id, agent, summary }: Trace, state: PausedWork['state']) =>
      listed.set(id, { id, agent, summary, state });
    for (const { request, trace } of this.calls.allUnderWay()) {
      if (!isFromAgent(request) || trace.effect === 'read' || trace.waitsForPerson) continue;
      list(trace.trace, trace.started && !trace.paused ? 'running' : 'waiting');
    }
    for (const [work, trace] of this.held) if (trace && work.kill) list(trace, 'suspended');
    return [...listed.values()];
  }

  /** Ends work that is suspended or waiting, without letting it go on first. */
  stop(id: string): void {
    const state = this.work().find((each) => each.id === id)?.state;
    if (state !== 'suspended' && state !== 'waiting')
      throw new ReinsError('NOT_FOUND', 'That is no longer suspended or waiting, so nothing was stopped.');
    const advice = 'A person stopped this during a pause. Do not retry; ask the user what they want instead.';
    this.calls.underWay(id)?.abort(new ReinsError('CANCELLED', advice));
    for (const [work, trace] of this.held) if (trace?.id === id) work.kill?.();
  }

  private hold(work: Work, trace?: Trace): () => void {
    const changed = () => trace && this.isOn && this.onChange();
    this.held.set(work, trace);
    if (this.isOn) work.suspend();
    changed();
    return () => {
      if (this.held.delete(work)) changed();
    };
  }
}
