import { workerData } from 'node:worker_threads';
import { ReinsError } from '../../../../shared/errors';
import { MINUTE } from '../../../../shared/limits';
import type { Block } from '../../../../shared/preview';
import { cardDigestOf } from '../../../../shared/team/ballot';
import { signerOf } from '../../../../shared/team/check-ballot';
import type { DeviceInvitation } from '../../../../shared/team/invitation';
import type { Team } from '../../../../shared/team/team';
import {
  countersignStatement,
  type FromDevice,
  fromDeviceSchema,
  helloStatement,
  type RemoteCard,
  WIRE_LIMITS,
  WIRE_VERSION,
} from '../../../../shared/team/wire';
import { serveParent } from '../../../base/threads';
import { machineName } from '../../../platform/account';
import type { Head } from '../../../storage/chain/chain';
import { fingerprintOf, Signer, verifierOf } from '../../../storage/chain/signer';
import { readStore } from '../../../storage/database';
import { entryAt } from '../../../storage/team-log';
import { HubSocket } from './hub-socket';
import { followAll, invitedLog } from './invited-log';
import { Outbox, type Span } from './outbox';
import { Repositories } from './repositories';

// The network, the reading of records and every signature are dealt with here, so that the gate waits for none.

export interface TeamData {
  folder: string;
  env: NodeJS.ProcessEnv;
  /** Of the audit key. */
  seed: Uint8Array;
}

const STORING_MS = 2 * MINUTE;

const { folder, env, seed } = workerData as TeamData;
const signer = new Signer(seed);
const repositories = new Repositories(env);
let opened: Outbox | undefined;
const outbox = () => (opened ??= new Outbox(readStore(folder), signer));
let current: HubSocket | undefined;

function link(): HubSocket {
  if (!current) throw new ReinsError('CANCELLED', 'There is no link to the hub.');
  return current;
}

async function greet({ origin, head }: Team, invitation?: string) {
  const socket = await HubSocket.open(origin, env);
  const { nonce } = await socket.answer('challenge');
  await socket.send({
    ...{ type: 'hello', wire: WIRE_VERSION, log: head.seq, invitation },
    name: machineName().trim().slice(0, 100) || 'device',
    key: signer.publicKey,
    signature: signer.sign(helloStatement(origin, nonce)),
  });
  return { socket, welcome: await socket.answer('welcome') };
}

/** A hub that has been restored from a backup must not forget a removal, or sign another entry in its place. */
async function handBack(socket: HubSocket, { id, head }: Team, after: number): Promise<void> {
  const store = readStore(folder);
  try {
    for (let seq = after + 1; seq <= head.seq; seq++) {
      const entry = entryAt(store, id, seq);
      if (entry) await socket.send({ type: 'entry', seq, entry });
    }
  } finally {
    store.close();
  }
}

const functions = {
  invitedLog: (invitation: DeviceInvitation) => invitedLog(invitation, env),
  followAll,
  signerOf,

  /** Uses the invitation up. */
  async enrol(team: Team, secret: string): Promise<void> {
    (await greet(team, secret)).socket.end();
  },

  /** Gives the last record that the hub has. */
  async connect(team: Team): Promise<Head | undefined> {
    const { socket, welcome } = await greet(team);
    current = socket;
    if (welcome.log < team.head.seq) await handBack(socket, team, welcome.log);
    return welcome.head;
  },
  receive: () => link().next('entries', 'ballot'),
  send: (message: FromDevice) => link().send(message),
  leave: () => link().leave(),
  check: () => link().check(),
  disconnect: () => current?.end(),

  /** Gives the digest of the card as it is sent. One that the wire cannot carry whole is not sent, and has none. */
  sendCard(card: RemoteCard, preview: Block[], now: number): string | undefined {
    const message = fromDeviceSchema.safeParse({ type: 'card', card, preview, now }).data;
    if (message?.type !== 'card') return undefined;
    const bytes = Buffer.from(JSON.stringify(message));
    if (bytes.length > WIRE_LIMITS.messageBytes) return undefined;
    void link().send(bytes);
    return cardDigestOf(message.card, message.preview ?? []);
  },

  /** Gives the record after which to go on. */
  async sendChain(theirs: Head | undefined, span: Span, fault: string | undefined): Promise<number> {
    const socket = link();
    const { chain, after } = await outbox().compare(theirs, span);
    await socket.send({ ...chain, fault });
    return after;
  },

  /** Sends one batch, and gives the hub's countersignature of it. Undefined if there is nothing to send. */
  async sendRecords(after: number, span: Span, hubKey: string) {
    const socket = link();
    const batch = await outbox().batchAfter(after, span);
    if (!batch) return undefined;
    await socket.send({ ...batch, repositories: await repositories.of(batch.rows) });
    const { signature } = (await socket.answer('stored', STORING_MS)).head;
    const { seq, link: last } = batch.checkpoint;
    const head = { seq, link: last };
    if (!verifierOf(hubKey)(countersignStatement(fingerprintOf(signer.publicKey), head), signature))
      throw new ReinsError(
        'UNAUTHORIZED',
        "The hub's countersignature is not made with the key in the team's log.",
      );
    return { ...head, signature };
  },
};
export type TeamWork = typeof functions;

serveParent(functions);
