import type { Clock } from '../shared/clock';

export interface HubOptions {
  /** A PostgreSQL URL. With none here or in the environment, the database is embedded, in `dataFolder`. */
  database?: string;
  dataFolder: string;
  url?: string;
  host?: string;
  port?: number;
  /** How many proxies add to `X-Forwarded-For` on the way here. */
  proxies?: number;
  /** Records are kept for at least this long. Without it, they are kept for good. */
  retentionDays?: number;
  /** The database has just been restored from a backup. */
  restored?: boolean;
  buildFolder: string;
  env: NodeJS.ProcessEnv;
  clock: Clock;
}
