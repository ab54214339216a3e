import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished } from 'vitest';
import { WebSocketServer } from 'ws';
import { sha256 } from '../../../main/base/digest.ts';
import { linkOfDigest } from '../../../main/storage/chain/chain.ts';
import { fingerprintOf, Signer, statementOf, verifierOf } from '../../../main/storage/chain/signer.ts';
import * as ballots from '../../../shared/team/ballot.ts';
import { digestOf } from '../../../shared/team/digest.ts';
import { invitationLink } from '../../../shared/team/invitation.ts';
import { countersignStatement, fromDeviceSchema, helloStatement } from '../../../shared/team/wire.ts';
import { foundLog } from './team-log.ts';

/** A hub for one device, which says whatever its test tells it to. It keeps all that it hears in `heard`. */
export async function scriptedHub({ tls = undefined, host = 'localhost' } = {}) {
  const server = tls ? createSecureServer(tls) : createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  const origin = `${tls ? 'https' : 'http'}://${host}:${port}`;
  const signer = new Signer(randomBytes(32));
  const log = await foundLog(origin, signer.publicKey);
  const secrets = new Set();

  const hub = {
    origin,
    port,
    log,
    signer,
    owner: await log.add('Owner', 'reviewer', ['platform']),
    device: undefined,
    socket: undefined,
    heard: [],
    /** The records that it has stored, each with its `seq` and `link`. */
    rows: [],
    /** With `'final'` or `'later'`, it refuses the device. */
    refuses: undefined,
    isDeaf: false,

    all: (type) => hub.heard.filter((message) => message.type === type),
    records: () => hub.rows.map(({ record }) => JSON.parse(record)),
    say: (message) => hub.socket.send(JSON.stringify(message)),
    cut: () => hub.socket?.terminate(),
    invite(more = {}) {
      const secret = randomBytes(16).toString('hex');
      secrets.add(secret);
      return invitationLink({ origin, secret, owner: hub.owner.id, entry: log.team.head.digest, ...more });
    },
    async append(change) {
      hub.say({ type: 'entries', entries: [await log.append(change)] });
    },
    publish: (policy) => hub.append({ kind: 'policy', text: JSON.stringify(policy) }),
    /** Waits for a card, and gives the message that has its preview. */
    async card(id) {
      const find = () => hub.all('card').findLast(({ card, preview }) => card.id === id && preview);
      await expect.poll(find).toBeDefined();
      return find();
    },
    /** What a person's browser would sign for a card. */
    ballot(person, { card, preview }, { comment = '', ...more } = {}) {
      const ballot = {
        ...{ device: hub.device, approval: card.id, card: ballots.cardDigestOf(card, preview) },
        ...{ outcome: 'approved', comment: digestOf(comment), person: person.id, ...more },
      };
      return { ...ballot, assertion: person.key.sign(ballots.statementOf(log.team.id, ballot)) };
    },
    /** Gives the device's refusal, or `counted`. */
    async cast(ballot, comment = '') {
      const before = hub.all('counted').length;
      hub.say({ type: 'ballot', ballot, comment });
      await expect.poll(() => hub.all('counted').length).toBe(before + 1);
      return hub.all('counted').at(-1).refusal ?? 'counted';
    },
  };

  server.on('request', async (request, response) => {
    if (request.url === '/healthz') return response.end();
    const reply = secrets.has((await json(request)).secret)
      ? { ok: true, value: { entries: log.entries } }
      : { ok: false, code: 'UNAUTHORIZED', message: 'That invitation has been used.' };
    response.end(JSON.stringify(reply));
  });

  const sockets = new WebSocketServer({ server, autoPong: false, maxPayload: 16 * 2 ** 20 });
  sockets.on('connection', (socket) => {
    const say = (message) => socket.send(JSON.stringify(message));
    const nonce = randomBytes(16).toString('hex');
    let isSigned;
    const handlers = {
      hello({ key, signature, invitation, log: known }) {
        isSigned = verifierOf(key);
        expect(isSigned(helloStatement(origin, nonce), signature)).toBe(true);
        if (invitation ? !secrets.delete(invitation) : hub.refuses) {
          say({ type: 'refused', message: 'Not this device.', final: hub.refuses !== 'later' });
          return socket.close();
        }
        Object.assign(hub, { device: fingerprintOf(key), socket });
        const last = hub.rows.at(-1);
        say({ type: 'welcome', log: log.entries.length, head: last && { seq: last.seq, link: last.link } });
        say({ type: 'entries', entries: log.entries.slice(known) });
      },
      records({ after, rows, checkpoint }) {
        let { seq, link } = after;
        for (const row of rows) {
          link = linkOfDigest(link, ++seq, row.record_digest ?? sha256(row.record));
          hub.rows.push({ ...row, seq, link });
        }
        expect(isSigned(statementOf('checkpoint', { seq, link }), checkpoint.signature)).toBe(true);
        const signature = hub.signer.sign(countersignStatement(hub.device, checkpoint));
        say({ type: 'stored', head: { seq, link, signature } });
      },
      leave: () => socket.close(1000),
    };
    socket.on('ping', () => hub.isDeaf || socket.pong());
    socket.on('message', (data) => {
      const message = fromDeviceSchema.parse(JSON.parse(data));
      hub.heard.push(message);
      handlers[message.type]?.(message);
    });
    say({ type: 'challenge', nonce });
  });

  onTestFinished(() => {
    for (const socket of sockets.clients) socket.terminate();
    server.close().closeAllConnections();
  });
  return hub;
}
