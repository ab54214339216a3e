import { randomBytes } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { WebSocket } from 'ws';
import { randomId } from '../../../main/base/digest.ts';
import { GENESIS, nextLink } from '../../../main/storage/chain/chain.ts';
import { fingerprintOf, Signer } from '../../../main/storage/chain/signer.ts';
import { MINUTE } from '../../../shared/limits.ts';
import { invitationIn } from '../../../shared/team/invitation.ts';
import { DEVICE_ROUTES, helloStatement, WIRE_LIMITS, WIRE_VERSION } from '../../../shared/team/wire.ts';

const REPORT = { version: '0.0.0', system: 'linux', policy: 0, sandbox: true, agents: [] };

/** A socket to a hub's link, with what has arrived on it. */
export class Wire {
  inbox = [];
  #arrivals = new EventEmitter();

  constructor(url) {
    this.socket = new WebSocket(new URL(DEVICE_ROUTES.link, url));
    this.socket.on('error', (error) => (this.error = error));
    this.socket.on('message', (data) => {
      this.inbox.push(JSON.parse(data));
      this.#arrivals.emit('any');
    });
    /** Resolves with the close code. */
    this.closed = new Promise((resolve) => this.socket.once('close', resolve));
    this.closed.then(() => this.#arrivals.emit('any'));
  }

  send(message) {
    this.socket.send(JSON.stringify(message));
  }

  /** Takes the first message of that type from the inbox. If the link ends first, it throws the hub's refusal. */
  async next(type) {
    for (;;) {
      const at = this.inbox.findIndex((message) => message.type === type);
      if (at >= 0) return this.inbox.splice(at, 1)[0];
      const refusal = this.inbox.find((message) => message.type === 'refused');
      if (refusal) throw Object.assign(new Error(refusal.message), { final: refusal.final });
      if (this.socket.readyState === WebSocket.CLOSED) throw this.error ?? new Error('The link closed.');
      await once(this.#arrivals, 'any');
    }
  }
}

/** A device as a hub sees it: an audit key, a chain and a link. It has no gate and no store, and checks nothing that the hub says. */
export class SimulatedDevice {
  signer = new Signer(randomBytes(32));
  id = fingerprintOf(this.signer.publicKey);
  head = GENESIS;
  /** The last head that the hub is known to have. Rows up to it are forgotten, so that a long run stays small. */
  stored = GENESIS;
  rows = [];
  /** The cards that wait, by id. */
  cards = new Map();

  constructor(name = 'Simulated device', report = {}) {
    this.name = name;
    this.report = { ...REPORT, ...report };
  }

  /** `url` is the process to dial, if it is not the invitation's own. */
  join(link, url) {
    const { origin, secret } = invitationIn(link);
    this.origin = origin;
    return this.connect(url, { invitation: secret });
  }

  /** Dials and says hello, but waits for no answer. */
  async hello(url = this.origin, fields = {}) {
    const wire = (this.wire = new Wire(url));
    const { nonce } = await wire.next('challenge');
    const signature = this.signer.sign(helloStatement(this.origin, nonce));
    const { name, signer } = this;
    wire.send({
      type: 'hello',
      wire: WIRE_VERSION,
      key: signer.publicKey,
      signature,
      name,
      log: 0,
      ...fields,
    });
    return wire;
  }

  /** Goes through the whole greeting, as a real device does. It throws the hub's refusal. */
  async connect(url, fields) {
    const wire = await this.hello(url, fields);
    const { head = GENESIS } = await wire.next('welcome');
    const known = [this.stored, ...this.rows].find(({ seq }) => seq === head.seq);
    wire.send({ type: 'report', ...this.report });
    wire.send({ type: 'chain', head: this.signer.signHead('checkpoint', this.head), at_yours: known?.link });
    if (known) this.#forgetThrough(known);
    wire.send({ type: 'waiting', ids: [...this.cards.keys()] });
    for (const waiting of this.cards.values()) wire.send({ type: 'card', ...waiting });
    return this;
  }

  /** Adds a record to its chain: an audit event, or the very text of one. */
  append(event, content) {
    const record =
      typeof event === 'string' ? event : JSON.stringify({ at: new Date().toISOString(), ...event });
    const seq = this.head.seq + 1;
    this.head = { seq, link: nextLink(this.head.link, seq, record) };
    this.rows.push({ ...this.head, record, content });
  }

  /** Sends all that the hub lacks, one batch at a time, and gives the last countersigned head. */
  async flush(size = WIRE_LIMITS.batchRecords) {
    let countersigned;
    while (this.rows.length > 0) {
      const batch = this.rows.slice(0, size);
      this.wire.send({
        type: 'records',
        after: this.stored,
        rows: batch.map(({ record, content }) => ({ record, content })),
        checkpoint: this.signer.signHead('checkpoint', batch.at(-1)),
      });
      countersigned = (await this.wire.next('stored')).head;
      this.#forgetThrough(countersigned);
    }
    return countersigned;
  }

  /** Raises a card, and gives it. */
  ask(fields = {}, preview = [{ kind: 'code', label: 'Command', text: 'terraform apply' }]) {
    const now = Date.now();
    const card = {
      id: randomId(),
      agent: 'agent',
      scope: '/project',
      summary: 'run terraform apply',
      reason: 'A rule asks.',
      requestedAt: now,
      expiresAt: now + 10 * MINUTE,
      stale: false,
      ...fields,
    };
    this.cards.set(card.id, { card, preview });
    this.wire.send({ type: 'card', card, preview });
    return card;
  }

  end(id, ending = { stale: false }) {
    this.cards.delete(id);
    this.wire.send({ type: 'ended', id, ending });
  }

  /** Waits for a ballot, and says that it was counted or, with a `refusal`, that it was not. */
  async answer(refusal) {
    const message = await this.wire.next('ballot');
    const { approval, person } = message.ballot;
    this.wire.send({ type: 'counted', approval, person, refusal });
    return message;
  }

  async disconnect() {
    this.wire.socket.terminate();
    await this.wire.closed;
  }

  #forgetThrough({ seq, link }) {
    this.stored = { seq, link };
    this.rows = this.rows.filter((row) => row.seq > seq);
  }
}
