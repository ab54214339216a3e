import { workerData } from 'node:worker_threads';
import { serveParent } from '../../base/threads';
import { type EngineSetup, HistoryEngine } from './engine/engine';

export type Method = Exclude<keyof HistoryEngine, 'close'>;
export type Arguments<M extends Method> = HistoryEngine[M] extends (now: number, ...rest: infer A) => unknown
  ? A
  : never;
export type Answer<M extends Method> = ReturnType<HistoryEngine[M]>;

let engine: HistoryEngine | undefined;

const functions = {
  /** The time comes with each call, since the clock belongs to the main thread. */
  call(method: Method, now: number, rest: unknown[]): unknown {
    engine ??= new HistoryEngine(workerData as EngineSetup, now);
    return Reflect.apply(engine[method].bind(engine), undefined, [now, ...rest]);
  },
  close: () => engine?.close(),
};
export type HistoryWork = typeof functions;

serveParent(functions);
