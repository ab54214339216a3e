import { randomId } from '../../main/base/digest';
import { LOOPBACK_HOST } from '../../main/base/net/http';
import type { noticeMethods } from '../../shared/console/hub/notices';
import { ReinsError } from '../../shared/errors';
import { takeTurn } from '../database/migration';
import type { HubHandlers, Needs } from '../services';
import { messageOf } from './notice';
import { WAITING } from './outbox';
import type { Sender } from './sender';

const MOST_WEBHOOKS = 20;

export function webhookMethods(
  { db, clock, origin, changes, recordEvent }: Needs<'db' | 'clock' | 'origin' | 'changes' | 'recordEvent'>,
  sender: Sender,
): HubHandlers<typeof noticeMethods> {
  return {
    async webhooks() {
      const rows = await db
        .selectFrom('webhooks')
        .selectAll()
        .select(WAITING.as('waiting'))
        .orderBy('name')
        .execute();
      return rows.map(({ id, name, url, subjects, only_group, waiting, tried_at, problem }) => ({
        id,
        name,
        host: new URL(url).host,
        subjects,
        group: only_group ?? undefined,
        waiting,
        last: tried_at === null ? undefined : { at: tried_at, problem: problem ?? undefined },
      }));
    },

    async addWebhook({ name, url: written, subjects, group }, by) {
      const { href: url, host } = webhookUrl(written);
      const id = randomId();
      await db.transaction().execute(async (transaction) => {
        await takeTurn(transaction, 'webhooks');
        const others = await transaction.selectFrom('webhooks').select('name').execute();
        if (others.some((other) => other.name === name))
          throw new ReinsError('ALREADY_EXISTS', `There is a webhook called ${name} already.`);
        if (others.length >= MOST_WEBHOOKS)
          throw new ReinsError(
            'LIMIT_EXCEEDED',
            `A hub can have ${MOST_WEBHOOKS} webhooks. Remove one first.`,
          );
        await transaction
          .insertInto('webhooks')
          .values({ id, name, url, subjects, only_group: group })
          .execute();
        await recordEvent(
          { kind: 'webhook_added', by, summary: `added the webhook ${name}, at ${host}` },
          transaction,
        );
      });
      changes.announce('webhooks');
      return { secret: sender.secretOf(id) };
    },

    async removeWebhook({ id }, by) {
      await db.transaction().execute(async (transaction) => {
        const gone = await transaction
          .deleteFrom('webhooks')
          .where('id', '=', id)
          .returning('name')
          .executeTakeFirst();
        if (gone)
          await recordEvent(
            { kind: 'webhook_removed', by, summary: `removed the webhook ${gone.name}` },
            transaction,
          );
      });
      changes.notifier('webhooks', 'status')();
    },

    async testWebhook({ id }, by) {
      const webhook = await db.selectFrom('webhooks').selectAll().where('id', '=', id).executeTakeFirst();
      if (!webhook) throw new ReinsError('NOT_FOUND', 'That webhook has been removed.');
      const summary = `${by.name} sent this to try the webhook ${webhook.name}.`;
      const message = messageOf(
        { type: 'webhook.tested', title: 'A test from Reins', summary, to: { screen: 'notices' } },
        origin,
        clock.now(),
      );
      const problem = await sender.send(webhook, { id: randomId(), ...message });
      if (problem) throw new ReinsError('NETWORK_ERROR', `The test was not delivered. ${problem}`);
    },
  };
}

function webhookUrl(written: string): URL {
  const refuse = (fault: string) =>
    new ReinsError('INVALID_PARAMS', `That address cannot be used: ${fault}.`);
  const url = URL.parse(written);
  if (!url) throw refuse('it is not a full URL, such as https://example.com/hook');
  if (url.protocol !== 'https:' && !(url.protocol === 'http:' && LOOPBACK_HOST.test(url.host)))
    throw refuse('it must use HTTPS, except on loopback');
  if (url.username || url.password) throw refuse('it has a name and password, which would not be sent');
  return url;
}
