import { z } from 'zod';
import type { Reply } from '../../../shared/console/contract';
import { invitationText } from '../../../shared/console/team';
import type { Log } from '../../base/log';
import type { Conversation } from './local-socket';

const requestSchema = z.object({ invitation: invitationText });

/** The app's side of `reins join`: one invitation, and one answer. G1: it only raises a card. */
export const joinRequests =
  (raiseCard: (invitation: string) => Promise<string>, log: Log): Conversation =>
  (socket) =>
  (request) => {
    const answer = (reply: Reply) => socket.end(`${JSON.stringify(reply)}\n`);
    raiseCard(requestSchema.parse(request).invitation).then(
      (value) => answer({ ok: true, value }),
      (error: unknown) => {
        const { code, message } = log.explain(error, 'a request to join a team');
        answer({ ok: false, code, message });
      },
    );
  };
