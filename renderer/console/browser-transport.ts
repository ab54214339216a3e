import { fromFragment, isAddressFragment } from '../../shared/console/address';
import { CONSOLE_ROUTES } from '../../shared/console/contract';
import type { Transport } from './connection';
import { httpTransport } from './http-transport';
import { goTo } from './navigation';

/** Where the tab was when a new link was pasted into it. */
const RETURN_TO = 'reins.return-to';

const http = httpTransport(() => sessionStorage, 'Reins did not answer. Check that it is still running.');

/** For `reins serve`, where a link signs in one tab. */
export function browserTransport(): Transport {
  return {
    ...http,
    listen(onEvent, onConnection) {
      // A link pasted into this tab differs only in its fragment, which loads nothing by itself.
      addEventListener('hashchange', ({ oldURL, newURL }) => {
        if (!secretIn(new URL(newURL))) return;
        sessionStorage.setItem(RETURN_TO, new URL(oldURL).hash);
        location.reload();
      });
      void redeemLink().then((link) => {
        let blamesLink = link === 'refused';
        http.listen(onEvent, (connection) => {
          if (connection === 'open') blamesLink = false;
          onConnection(connection === 'signed-out' && blamesLink ? 'link-used' : connection);
        });
      });
    },
  };
}

const secretIn = ({ hash }: URL | Location) => (isAddressFragment(hash) ? '' : hash.slice(1));

async function redeemLink(): Promise<'absent' | 'accepted' | 'refused'> {
  const secret = secretIn(location);
  if (!secret) return 'absent';
  goTo(fromFragment(sessionStorage.getItem(RETURN_TO) ?? ''), { replace: true });
  sessionStorage.removeItem(RETURN_TO);
  const reply = await http.post<{ credential: string }>(CONSOLE_ROUTES.login, { secret });
  if (!reply.ok) return 'refused';
  http.keepCredential(reply.value.credential);
  return 'accepted';
}
