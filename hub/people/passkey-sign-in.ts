import { ReinsError } from '../../shared/errors';
import { isSignedBy } from '../../shared/team/check-assertion';
import type { Needs } from '../services';
import type { Steps } from './entrance';
import { ownerOf } from './means';
import type { Tickets } from './tickets';

export function passkeySignIn(
  { teamLog, signIns }: Needs<'teamLog' | 'signIns'>,
  tickets: Tickets,
): Steps<'signIn'> {
  return {
    signIn: {
      about: ({ assertion: { passkey } }) => (ownerOf(teamLog.team, passkey) ? passkey : undefined),
      async answer({ ticket, assertion }, visitor) {
        tickets.check('sign-in', ticket);
        await teamLog.refresh();
        const { team } = teamLog;
        const person = ownerOf(team, assertion.passkey);
        if (!person) {
          throw new ReinsError(
            'UNAUTHORIZED',
            "That passkey is not on the team's roster. If it is new, an admin has yet to admit it. Otherwise ask an admin for an invitation.",
          );
        }
        if (
          !(await isSignedBy(person.passkeys, team.origin, { purpose: 'sign-in', text: ticket }, assertion))
        )
          throw new ReinsError(
            'UNAUTHORIZED',
            'The signature does not hold, or the passkey did not verify you. Try again.',
          );
        const credential = await signIns.start(
          person,
          { way: 'passkey', id: assertion.passkey },
          visitor,
          (transaction) => tickets.use('sign-in', ticket, transaction),
        );
        return { credential };
      },
    },
  };
}
