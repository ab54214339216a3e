import { randomToken, sha256 } from '../../main/base/digest';
import type { Address } from '../../shared/console/address';
import { entranceLink } from '../../shared/console/hub/entrance';
import { ReinsError } from '../../shared/errors';
import { teammate } from '../../shared/team/team';
import type { Needs } from '../services';
import type { Steps } from './entrance';

/** Links that sign a browser in once. Only code in this process can make one, and only this process knows it. */
export function linkSignIn({ teamLog, signIns, origin }: Needs<'teamLog' | 'signIns' | 'origin'>) {
  const unused = new Map<string, { person: string; to?: Address }>();

  function signInLink(person: string, to?: Address): string {
    const ticket = randomToken('reins_');
    unused.set(sha256(ticket), { person, to });
    return entranceLink(origin, 'enter', ticket);
  }

  const steps: Steps<'enter'> = {
    enter: {
      async answer({ ticket }, visitor) {
        const link = unused.get(sha256(ticket));
        unused.delete(sha256(ticket));
        const person = link && teammate(teamLog.team, link.person);
        if (!person) throw new ReinsError('UNAUTHORIZED', 'This link has been used. Each one works once.');
        return { credential: await signIns.start(person, { way: 'link' }, visitor), to: link.to };
      },
    },
  };
  return { signInLink, steps };
}
