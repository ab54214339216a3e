import type { BranchCause } from './audit';
import type { Trace } from './trace';

/** Where a hub has a record from. */
export interface Source {
  device: string;
  deviceName: string;
  /** The name of the device's owner at the time. */
  person: string;
  /** The branch of that device's chain and, unless it is the first, why it began. */
  chain: number;
  cause?: BranchCause;
  repository?: string;
}

const BRANCHES = { fork: ', after its trail forked', gap: ', after a gap in its trail', rejoined: '' };

export const describeSource = ({
  deviceName,
  person,
  cause,
}: Pick<Source, 'deviceName' | 'person' | 'cause'>) =>
  `${deviceName}${person && ` (${person})`}${cause ? BRANCHES[cause] : ''}`;

/** Only a hub gives a `source`. */
export type ListedTrace = Trace & { source?: Source };

/** Each device chooses its own ids, so on a hub the id of a trace or a session is followed by whose it is. */
export const onDevice = (id: string, device: string | number) => `${id}@${device}`;

export function splitKey(key: string): { id: string; device?: string; chain?: number } {
  const [, id = key, device, chain] = /^(.*)@(?:([0-9a-f]{64})|(\d{1,9}))$/s.exec(key) ?? [];
  return { id, device, chain: chain === undefined ? undefined : Number(chain) };
}

/** What opens this trace. Two branches of one device can both hold its id. */
export const keyOf = ({ id, source }: ListedTrace) => (source ? onDevice(id, source.chain) : id);

export const sessionKeyOf = ({ session_id: id, source }: ListedTrace) =>
  id && source ? onDevice(id, source.device) : id;
