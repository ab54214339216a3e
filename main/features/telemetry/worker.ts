import { workerData } from 'node:worker_threads';
import { trustCertificatesIn } from '../../base/net/certificates';
import { serveParent } from '../../base/threads';
import { readStore } from '../../storage/database';
import { Batches } from './batches';
import type { Destination } from './destinations';
import { senderTo } from './sender';

export interface TelemetryData {
  folder: string;
  destination: Destination;
  env: NodeJS.ProcessEnv;
}

const { folder, destination, env } = workerData as TelemetryData;
// The exporters read headers, timeout, compression and certificates from here. It is this thread's own copy.
process.env = env;
trustCertificatesIn(env.REINS_EXTRA_CA_CERTS);

const types = destination.signal === 'traces' ? 'trace.ended' : '%';
const batches = new Batches(readStore(folder), senderTo(destination), types);

const functions = { sendAfter: (cursor: number | undefined) => batches.sendAfter(cursor) };
export type TelemetryWork = typeof functions;

serveParent(functions);
