import { entranceLink } from '../../shared/console/hub/entrance';
import { ReinsError } from '../../shared/errors';
import { follow } from '../../shared/team/team';
import type { Needs } from '../services';
import type { Steps } from './entrance';
import type { Tickets } from './tickets';

/** Whoever started the hub can read the setup link, and founds the team with it. No link works after that. */
export function founding(
  { teamLog, signIns, signer, origin }: Needs<'teamLog' | 'signIns' | 'signer' | 'origin'>,
  tickets: Tickets,
): { setupUrl?: string; steps: Steps<'setup' | 'found'> } {
  const about = ({ ticket }: { ticket: string }) => tickets.ifGenuine('setup', ticket);

  async function check({ ticket }: { ticket: string }): Promise<null> {
    await teamLog.refresh();
    if (teamLog.isFounded)
      throw new ReinsError(
        'UNAUTHORIZED',
        'This hub has its team already, so the setup link no longer works.',
      );
    tickets.check('setup', ticket);
    return null;
  }

  return {
    setupUrl: teamLog.isFounded ? undefined : entranceLink(origin, 'setup', tickets.issue('setup')),
    steps: {
      setup: { about, answer: check },
      found: {
        about,
        async answer({ ticket, entry }, visitor) {
          await check({ ticket });
          const team = await follow(undefined, entry);
          const [founder] = team.people;
          if (!founder || team.origin !== origin || team.hubKey !== signer.publicKey)
            throw new ReinsError(
              'INVALID_PARAMS',
              `That founding is for another hub than this one, at ${origin}.`,
            );
          await teamLog.append(entry);
          return {
            credential: await signIns.start(
              founder,
              { way: 'passkey', id: entry.assertion.passkey },
              visitor,
            ),
          };
        },
      },
    },
  };
}
