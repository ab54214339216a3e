import type { Clock } from '../../shared/clock';
import type { Mode } from '../../shared/modes';
import type { Host } from '../features/host';
import type { Keychain } from '../storage/keychain';

export interface Options {
  dataFolder: string;
  port?: number;
  /** How long a call is held for a person before it returns `pending_approval`. */
  holdMs: number;
  startMode?: Mode;
  allowBypass: boolean;
  /** The path of Pling's tenants file. */
  gatewayConfig?: string;
  host: Host;
  env: NodeJS.ProcessEnv;
  clock: Clock;
  findKeychain: () => Promise<Keychain | undefined>;
}
