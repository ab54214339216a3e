import { ReinsError } from '../../shared/errors';
import type { Needs } from '../services';
import type { Steps } from './entrance';
import type { Invitations } from './invitations';
import { accountMeans, ownerOf } from './means';
import type { Identity, Provider } from './provider';
import type { Tickets } from './tickets';

/** The provider only signs in those whom an admin has put on the roster. Anybody else whom it knows can ask to join. */
export function providerSignIn(
  { teamLog, signIns }: Needs<'teamLog' | 'signIns'>,
  { provider, tickets, invitations }: { provider?: Provider; tickets: Tickets; invitations: Invitations },
): Steps<'toProvider' | 'fromProvider'> {
  function configured(): Provider {
    if (provider) return provider;
    throw new ReinsError('NOT_FOUND', 'This hub has no OpenID Connect provider. Sign in with a passkey.');
  }
  const holderOf = (account: Identity['account']) => ownerOf(teamLog.team, accountMeans(account));

  return {
    toProvider: {
      async answer() {
        const ticket = tickets.issue('provider');
        return { ticket, url: await configured().authorizationUrl(ticket) };
      },
    },
    fromProvider: {
      // Anybody can get a ticket, and each try is a request to the provider, so all tries of one address count together.
      about: ({ ticket }) => tickets.ifGenuine('provider', ticket) && 'provider',
      async answer({ ticket, query }, visitor) {
        tickets.check('provider', ticket);
        await teamLog.refresh();
        const identity = await configured().identify(
          ticket,
          query,
          (account) => holderOf(account) !== undefined,
        );
        const { account } = identity;
        const person = holderOf(account);
        if (!person) return { waitingAs: await invitations.askToJoin(identity) };
        const credential = await signIns.start(person, { way: 'account', account }, visitor, (transaction) =>
          tickets.use('provider', ticket, transaction),
        );
        return { credential };
      },
    },
  };
}
