import { describeRequirements } from '../../shared/team/requirements';
import { teammate, type Team } from '../../shared/team/team';
import type { Occasion, Occasions } from '../occasions';
import type { HubFeature, Needs } from '../services';
import type { Notice } from './notice';
import { Outbox } from './outbox';
import { Sender } from './sender';
import { webhookMethods } from './webhooks';

/** Tells people, by webhook, what they should come and look at. A notice holds a link, and nothing that decides. */
export function startNotices(
  needs: Needs<
    'env' | 'clock' | 'log' | 'mac' | 'db' | 'news' | 'teamLog' | 'origin' | 'changes' | 'recordEvent'
  >,
  occasions: Occasions,
): HubFeature {
  const { db, teamLog } = needs;
  const sender = new Sender(needs);
  const outbox = new Outbox(needs, sender);
  occasions.listen((occasion, transaction) => outbox.add(noticeOf(occasion, teamLog.team), transaction));

  return {
    methods: webhookMethods(needs, sender),
    async alerts({ role }) {
      if (role !== 'admin') return [];
      const failing = await db
        .selectFrom('webhooks')
        .select(['id', 'name', 'problem'])
        .where('problem', 'is not', null)
        .execute();
      return failing.map(({ id, name, problem }) => ({
        id: `webhook-${id}`,
        message: `The webhook ${name} did not take its last notice. ${problem}`,
        to: { screen: 'notices' },
      }));
    },
    close: () => outbox.close(),
  };
}

function noticeOf(occasion: Occasion, team: Team): Notice {
  const { device } = occasion;
  const whose = `${device.name} (${teammate(team, device.owner)?.name ?? 'a former member'})`;
  const to = { screen: 'devices', item: device.id } as const;
  switch (occasion.kind) {
    case 'card_opened': {
      const { agent, summary, reviewers, requestedAt, expiresAt } = occasion.card;
      const needed = reviewers?.needed ?? [];
      return {
        type: 'approval.waiting',
        title: `A request needs ${describeRequirements(needed)}`,
        summary: `${agent} on ${whose} wants to ${summary}`,
        to: { screen: 'approvals', item: occasion.id },
        needed,
        lifetimeMs: expiresAt - requestedAt,
      };
    }
    case 'device_silent':
      return {
        type: 'device.silent',
        title: 'A device has gone quiet',
        summary: `${whose} was last heard from at ${new Date(occasion.since).toISOString()}.`,
        to,
      };
    case 'trail_alert':
      return { type: 'trail.alert', title: 'A trail needs a look', summary: occasion.alert.message, to };
    case 'device_left':
      return {
        type: 'device.left',
        title: 'A device has left',
        summary: `${whose} is no longer in the team.`,
        to,
      };
  }
}
