import type { IncomingMessage } from 'node:http';
import type { Registry } from 'prom-client';
import type { Log } from '../main/base/log';
import type { HttpServer } from '../main/base/net/http';
import type { Changes } from '../main/core/console/changes';
import type { Handlers } from '../main/core/console/handlers';
import type { Clock } from '../shared/clock';
import type { Alert } from '../shared/console/app';
import type { CONTRACT } from '../shared/console/contract';
import type { Teammate } from '../shared/team/roster';
import type { News } from './database/news';
import type { Db } from './database/schema';
import type { RecordEvent } from './events';
import type { HubKeys } from './keys';
import type { SignIns } from './people/sign-ins';
import type { TeamLog } from './people/team-log';
import type { PersonalChanges } from './server/personal-changes';

/** What a feature of the hub can ask for. */
export interface Services extends HubKeys {
  env: NodeJS.ProcessEnv;
  clock: Clock;
  log: Log;
  buildFolder: string;
  retentionDays?: number;
  metrics: Registry;

  db: Db;
  news: News;
  teamLog: TeamLog;
  signIns: SignIns;
  recordEvent: RecordEvent;

  http: HttpServer;
  /** Where people and devices reach the hub. */
  origin: string;
  /** The address that a request came from, behind proxies too. */
  callerOf: (request: IncomingMessage) => string;
  /** It reaches the browsers of every process. */
  changes: Pick<Changes, 'announce' | 'notifier'>;
  personalChanges: PersonalChanges;
  /** What all features have to tell this person. */
  alertsFor: (person: Teammate) => Promise<Alert[]>;
}

/** A feature names the services that it needs, and the compiler gives it no others. */
export type Needs<Name extends keyof Services> = Pick<Services, Name>;

export type HubHandlers<Methods = typeof CONTRACT> = Handlers<Methods, Teammate>;

/** What one feature adds to the hub. It adds its routes to `http` as it starts. */
export interface HubFeature {
  methods?: Partial<HubHandlers>;
  /** Banners for this person. Announce `status` when they change. */
  alerts?(person: Teammate): Alert[] | Promise<Alert[]>;
  /** The database is still open, and no new request is taken. */
  close?(): unknown;
}
