import { randomBytes } from 'node:crypto';
import { randomId, sha256 } from '../../../main/base/digest.ts';
import { GENESIS, nextLink } from '../../../main/storage/chain/chain.ts';
import { fingerprintOf, Signer } from '../../../main/storage/chain/signer.ts';
import { statementOf } from '../../../shared/team/ballot.ts';

/** A trace that has ended well, but for what `fields` say. */
export const traceWith = (fields = {}) => ({
  id: randomId().slice(16),
  trace_id: randomId(),
  started_at: new Date().toISOString(),
  action: 'tool/exec/shell',
  intent: 'ponytail://tool/exec/shell?cmd=make',
  summary: 'run make',
  scope: '/home/dev/api',
  agent: 'agent',
  agent_id: 'agent',
  session: 'agent 1',
  runner: 'reins',
  status: 'ok',
  exit_code: 0,
  duration_ms: 12,
  waited_ms: 0,
  verdict: { effect: 'allow', by: 'mode', reason: 'The mode allows it.' },
  steps: [],
  ...fields,
});

/** A device's chain with no link to a hub: its batches are handed straight to the hub's trail. */
export class Sender {
  rows = [];
  sent = 0;

  constructor(owner: string, name = 'Laptop') {
    this.signer = new Signer(randomBytes(32));
    this.key = this.signer.publicKey;
    Object.assign(this, { id: fingerprintOf(this.key), name, owner });
  }

  headAt(seq = this.rows.length) {
    return { seq, link: this.rows[seq - 1]?.link ?? GENESIS.link };
  }

  /** Takes an event, or the very text of a record. */
  append(event, content?: string) {
    const at = new Date().toISOString();
    const record =
      typeof event === 'string'
        ? event
        : JSON.stringify({ ...event, at, content_digest: content && sha256(content) });
    const { seq, link } = this.headAt();
    this.rows.push({ link: nextLink(link, seq + 1, record), record, content });
    return this;
  }

  /** Gives the trace. */
  act(fields = {}, content?: string, type = 'trace.ended') {
    const trace = traceWith(fields);
    this.append({ type, trace }, content);
    return trace;
  }

  batch(after = this.sent, through = this.rows.length) {
    return {
      type: 'records',
      after: this.headAt(after),
      rows: this.rows.slice(after, through).map(({ record, content }) => ({ record, content })),
      checkpoint: this.signer.signHead('checkpoint', this.headAt(through)),
      repositories: this.repositories,
    };
  }

  async sendTo(hub, after = this.sent) {
    let head;
    for (this.sent = after; this.sent < this.rows.length; this.sent = head.seq)
      head = await hub.trail.store(this, this.batch(this.sent, Math.min(this.sent + 500, this.rows.length)));
    return head;
  }

  /** What it says of its chain after the hub's welcome. */
  async greet(hub, fault?: string) {
    const theirs = await hub.trail.headOf(this.id);
    const at_yours = theirs && this.rows[theirs.seq - 1]?.link;
    const head = this.signer.signHead('checkpoint', this.headAt());
    await hub.trail.checkChain(this, { type: 'chain', head, at_yours, fault });
  }
}

/** A person's ballot on a request, as a device counts it when the log has `roster` entries. */
export function ballotOf(person, team: string, { roster, ...fields }) {
  const ballot = {
    card: sha256('card'),
    outcome: 'approved',
    comment: sha256(''),
    person: person.id,
    ...fields,
  };
  const assertion = person.key.sign(statementOf(team, ballot));
  return { ...ballot, assertion, name: person.listed.name, roster, at: new Date().toISOString() };
}

export const decisionOf = (...ballots) => ({
  outcome: 'approved',
  reviewer: ballots.map(({ name }) => name).join(' and '),
  os_account: '',
  channel: 'hub',
  ballots,
});
