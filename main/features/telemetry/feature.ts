import { join } from 'node:path';
import { Thread } from '../../base/threads';
import type { Feature } from '../../core/features';
import type { Needs } from '../services';
import { type Cursor, Delivery } from './delivery';
import { destinationOf, headerSecretsIn, SIGNALS } from './destinations';
import type { TelemetryData, TelemetryWork } from './worker';

/** Delivers each signal that the `OTEL_*` variables name a place for. Only the workers load OpenTelemetry. */
export function startTelemetry(
  needs: Needs<'host' | 'env' | 'dataFolder' | 'state' | 'trail' | 'redactor' | 'clock' | 'alerts'>,
): Feature {
  const { host, env, dataFolder: folder, state, trail, redactor, clock, alerts } = needs;
  const alert = (id: string, message: string | undefined) =>
    alerts.set(id, message, { screen: 'settings', item: 'audit' });
  const workerFile = join(host.buildFolder, 'main', 'telemetry-worker.cjs');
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
    status: () => ({ telemetryEndpoint: [...endpoints].join(', ') || undefined }),
    close: () => Promise.all(deliveries.map((delivery) => delivery.close())),
  };
}
