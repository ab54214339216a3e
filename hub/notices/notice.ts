import { clip } from '../../shared/clip';
import { type Address, toFragment } from '../../shared/console/address';
import type { NoticeSubject } from '../../shared/console/hub/notices';
import type { Requirement } from '../../shared/team/reviewers';

export interface Notice {
  type: `${NoticeSubject}.${string}` | 'webhook.tested';
  /** Reins' own words. */
  title: string;
  /** It may quote an agent or a device. */
  summary: string;
  to: Address;
  /** Of a request: whom it needs. */
  needed?: readonly Requirement[];
  /** After this long it is not worth sending. */
  lifetimeMs?: number;
}

const LONGEST_SUMMARY = 200;
/** A summary is one line, so that no text can pose as a second notice, or as the link. */
const UNSEEN = /[\s\p{Cc}\p{Cf}\p{Cs}]+/gu;
const SLACK_ESCAPES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;' };

/** One body for every receiver: Standard Webhooks' `type`, `timestamp` and `data`, and Slack's `text` beside them. */
export function messageOf({ type, title, summary: whole, to }: Notice, origin: string, now: number) {
  const link = `${origin}/${toFragment(to)}`;
  const summary = clip(whole.replace(UNSEEN, ' ').trim(), LONGEST_SUMMARY);
  // Slack would take `<!channel>` in a command for a mention, and would fetch any address in it for a preview.
  const text = `${title}: ${summary.replace(/[&<>]/g, (mark) => SLACK_ESCAPES[mark] ?? mark)}\n${link}`;
  const slack = { text, mrkdwn: false, unfurl_links: false, unfurl_media: false };
  const timestamp = new Date(now).toISOString();
  return { link, body: JSON.stringify({ type, timestamp, data: { title, summary, link }, ...slack }) };
}

/** These have ntfy take its title and message from the body, instead of showing the JSON. Others ignore them. */
export const ntfyHeaders = (link: string) => ({
  'x-template': 'yes',
  'x-title': '{{.data.title}}',
  'x-message': '{{.data.summary}}',
  'x-click': link,
});
