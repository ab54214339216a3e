import { Gauge } from 'prom-client';
import { sha256 } from '../../main/base/digest';
import { bearerOf, refuse } from '../../main/base/net/http';
import type { Needs } from '../services';

export function serveMonitoring({
  http,
  teamLog,
  metrics,
  env,
}: Needs<'http' | 'teamLog' | 'metrics' | 'env'>): void {
  new Gauge({
    name: 'process_resident_memory_bytes',
    help: 'The memory that this process holds.',
    registers: [metrics],
    collect() {
      this.set(process.memoryUsage.rss());
    },
  });
  new Gauge({
    name: 'reins_hub_team_log_problem',
    help: "1 while the database's copy of the team's log has been tampered with.",
    registers: [metrics],
    collect() {
      this.set(Number(teamLog.problem !== undefined));
    },
  });
  const token = env.REINS_HUB_METRICS_TOKEN;
  http.routes
    .get('/healthz', (c) =>
      // However many ask at once, it is one query.
      teamLog.refresh().then(
        () => c.json({ status: 'ok' }),
        () => refuse(503, 'STORE_UNAVAILABLE', 'The hub cannot reach its database.'),
      ),
    )
    .get('/metrics', async (c) => {
      if (!token) return refuse(404, 'NOT_FOUND', 'Metrics are off until REINS_HUB_METRICS_TOKEN is set.');
      if (sha256(bearerOf(c)) !== sha256(token))
        return refuse(401, 'UNAUTHORIZED', 'Send REINS_HUB_METRICS_TOKEN as a bearer token.');
      return c.text(await metrics.metrics(), 200, { 'content-type': metrics.contentType });
    });
}
