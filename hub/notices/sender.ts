import { Webhook as Signer } from 'standardwebhooks';
import { Outgoing } from '../../main/base/net/outgoing';
import { messageOf } from '../../shared/errors';
import { SECOND } from '../../shared/limits';
import type { Needs } from '../services';
import { ntfyHeaders } from './notice';
import type { Webhook } from './tables';

export const PATIENCE_MS = 10 * SECOND;

/** Posts notices, signed as Standard Webhooks specifies, and keeps how each webhook's last try ended. */
export class Sender {
  private readonly outgoing: Outgoing;

  constructor(private readonly needs: Needs<'env' | 'clock' | 'mac' | 'db' | 'changes'>) {
    this.outgoing = new Outgoing(needs.env);
  }

  /** It is derived from the hub's secret, so it is not stored. */
  secretOf(id: string): string {
    return `whsec_${Buffer.from(this.needs.mac('webhook', id), 'base64url').toString('base64')}`;
  }

  /** Gives why it was not delivered, if it was not. */
  async send(
    webhook: Webhook,
    message: { id: string; body: string; link: string },
  ): Promise<string | undefined> {
    const { db, clock, changes } = this.needs;
    const problem = await this.post(webhook, message);
    await db
      .updateTable('webhooks')
      .set({ tried_at: clock.now(), problem: problem ?? null })
      .where('id', '=', webhook.id)
      .execute();
    changes.announce('webhooks');
    if (problem !== (webhook.problem ?? undefined)) changes.announce('status');
    return problem;
  }

  close(): Promise<void> {
    return this.outgoing.close();
  }

  private async post(webhook: Webhook, { id, body, link }: Parameters<Sender['send']>[1]) {
    const now = new Date(this.needs.clock.now());
    const headers = {
      'content-type': 'application/json',
      'webhook-id': id,
      'webhook-timestamp': String(Math.floor(now.getTime() / SECOND)),
      'webhook-signature': new Signer(this.secretOf(webhook.id)).sign(id, now, body),
      ...ntfyHeaders(link),
    };
    const signal = AbortSignal.timeout(PATIENCE_MS);
    try {
      const reply = await this.outgoing.fetch(new URL(webhook.url), {
        method: 'POST',
        headers,
        body,
        signal,
      });
      await reply.body?.cancel();
      return reply.ok ? undefined : `It answered with the status ${reply.status}.`;
    } catch (error) {
      return signal.aborted
        ? `It did not answer within ${PATIENCE_MS / SECOND} seconds.`
        : `It could not be reached: ${messageOf(error)}.`;
    }
  }
}
