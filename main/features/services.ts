import type { Clock } from '../../shared/clock';
import type { Aside } from '../base/aside';
import type { Log } from '../base/log';
import type { HttpServer } from '../base/net/http';
import type { Thread } from '../base/threads';
import type { LateComments } from '../core/approvals/comments';
import type { Alerts } from '../core/console/alerts';
import type { Changes } from '../core/console/changes';
import type { Features } from '../core/features';
import type { Listings } from '../core/folders/listings';
import type { Gate } from '../core/gate/gate';
import type { Judge } from '../core/gate/judge';
import type { Pause } from '../core/gate/pause';
import type { FileScope } from '../core/policy/file-scope';
import type { Grants } from '../core/policy/grants';
import type { ManagedRules } from '../core/policy/managed-rules';
import type { Policies } from '../core/policy/policies';
import type { PolicyFor } from '../core/policy/policy-context';
import type { Redactor } from '../core/secrets/redactor';
import type { SecretFiles } from '../core/secrets/secret-files';
import type { Vault } from '../core/secrets/vault';
import type { Agents } from '../core/sessions/agents';
import type { Modes } from '../core/sessions/modes';
import type { Preferences } from '../core/sessions/preferences';
import type { Sessions } from '../core/sessions/sessions';
import type { Turns } from '../core/sessions/turns';
import type { Workspaces } from '../core/sessions/workspaces';
import type { FailedAttempts } from '../core/trail/failed-attempts';
import type { Trail } from '../core/trail/trail';
import type { Toolchain } from '../platform/toolchain';
import type { AuditWork } from '../storage/audit-worker';
import type { TrailReader } from '../storage/chain/trail-reader';
import type { Db } from '../storage/database';
import type { Keys } from '../storage/keys';
import type { SessionStore } from '../storage/session-store';
import type { State } from '../storage/state';
import type { TurnStore } from '../storage/turn-store';
import type { Host } from './host';

/** What a feature can ask for. */
export interface Services {
  host: Host;
  env: NodeJS.ProcessEnv;
  clock: Clock;
  log: Log;
  toolchain: Toolchain;
  aside: Aside;
  listings: Listings;
  http: HttpServer;
  /** The port that Reins listens on, which no action may reach. */
  ownPort: () => number;

  dataFolder: string;
  db: Db;
  state: State;
  keys: Keys;
  vault: Vault;
  redactor: Redactor;
  secretFiles: SecretFiles;

  trail: Trail;
  reader: TrailReader;
  /** A worker for reading the trail of this data folder, or of another. */
  newThread: (folder?: string) => Thread<AuditWork>;
  failures: FailedAttempts;

  changes: Changes;
  alerts: Alerts;
  features: Pick<Features, 'status'>;
  preferences: Preferences;
  workspaces: Workspaces;
  agents: Agents;
  sessions: Sessions;
  sessionStore: SessionStore;
  turns: Turns;
  turnStore: TurnStore;
  modes: Modes;

  managed: ManagedRules;
  policies: Policies;
  grants: Grants;
  policyFor: PolicyFor;
  scope: FileScope;

  judge: Judge;
  gate: Gate;
  pause: Pause;
  lateComments: LateComments;
}

/** A feature names the services that it needs, and the compiler gives it no others. */
export type Needs<Name extends keyof Services> = Pick<Services, Name>;
