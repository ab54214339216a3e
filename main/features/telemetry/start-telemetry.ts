import type { Clock } from '../../../shared/clock';
import type { Redactor } from '../../core/secrets/redactor';
import type { State } from '../../storage/state';
import { Thread } from '../../base/threads';
import type { Trail } from '../../core/trail/trail';
import { type Cursor, Delivery } from './delivery';
import { destinationOf, headerSecretsIn, SIGNALS } from './destinations';
import type { TelemetryData, TelemetryWork } from './worker';

interface Needs {
  env: NodeJS.ProcessEnv;
  folder: string;
  workerFile: string;
  state: State;
  trail: Trail;
  redactor: Redactor;
  clock: Clock;
  alert: (id: string, message: string | undefined) => void;
}

/** Delivers each signal that the `OTEL_*` variables name a place for. Only the workers load OpenTelemetry. */
export function startTelemetry({ env, folder, workerFile, state, trail, redactor, clock, alert }: Needs) {
  for (const [name, value] of headerSecretsIn(env)) redactor.learn(name, value);
  const deliveries: Delivery[] = [];
  const endpoints = new Set<string>();
  for (const signal of SIGNALS) {
    const destination = destinationOf(signal, env);
    if (!destination) continue;
    if ('problem' in destination) {
      alert(`otlp-${signal}`, `OTLP ${signal} are not being sent. ${destination.problem}`);
      continue;
    }
    const data: TelemetryData = { folder, destination, env: { ...env } };
    const thread = new Thread<TelemetryWork>(workerFile, data, clock);
    const cursor = state.cell<Cursor>(`otlp-cursor/${signal}`);
    const delivery = new Delivery({ destination, thread, cursor, trail, clock, alert });
    trail.events.on('appended', () => delivery.wake());
    deliveries.push(delivery);
    endpoints.add(destination.shown);
  }
  return {
    endpoint: [...endpoints].join(', ') || undefined,
    close: () => Promise.all(deliveries.map((delivery) => delivery.close())),
  };
}
