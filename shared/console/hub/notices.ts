import { z } from 'zod';
import { displayName, groupName } from '../../team/roster';
import { id, takes } from '../method';

/** What a webhook can be told of: requests that need reviewers, devices that go quiet or leave, and alerts about a trail. */
export const NOTICE_SUBJECTS = ['approval', 'device', 'trail'] as const;
export type NoticeSubject = (typeof NOTICE_SUBJECTS)[number];

export interface WebhookView {
  id: string;
  name: string;
  /** The rest of its address is often its password, so it is never given back. */
  host: string;
  subjects: NoticeSubject[];
  group?: string;
  /** Notices that have not been delivered yet. */
  waiting: number;
  /** How the last try ended. With no `problem`, it was delivered. */
  last?: { at: number; problem?: string };
}

export const noticeMethods = {
  webhooks: takes({}).gives<WebhookView[]>().refreshedBy('webhooks').onlyFor('admin'),
  /** The secret with which its receiver checks signatures is given this once. */
  addWebhook: takes({
    name: displayName,
    url: z.string().trim().min(1).max(2000),
    subjects: z.array(z.enum(NOTICE_SUBJECTS)).min(1).max(NOTICE_SUBJECTS.length),
    /** Of requests, it is then told only those that this group may decide. */
    group: groupName.optional(),
  })
    .gives<{ secret: string }>()
    .onlyFor('admin'),
  removeWebhook: takes({ id }).gives().onlyFor('admin'),
  /** Sends one notice now, and fails with the reason if it is not taken. */
  testWebhook: takes({ id }).gives().onlyFor('admin'),
};
