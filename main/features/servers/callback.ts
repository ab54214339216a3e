import { messageOf } from '../../../shared/errors';
import type { HttpContext } from '../../base/net/http';
import type { Servers } from './servers';

/** Where a browser returns from signing in. It is plain text, since part of it comes from another party. */
export async function returnFromSignIn(servers: Servers, c: HttpContext): Promise<Response> {
  const headers = {
    'cache-control': 'no-store',
    'x-content-type-options': 'nosniff',
    'referrer-policy': 'no-referrer',
  };
  const query = c.req.query();
  const server = servers.all().find(({ id }) => servers.signInOf(id).awaits(query.state));
  if (!server)
    return c.text('This sign-in has been used or has expired. Start it again in Reins.', 400, headers);
  try {
    await servers.finishSignIn(server.id, query);
    return c.text(`Reins is signed in to ${server.id}. You can close this tab.`, 200, headers);
  } catch (error) {
    return c.text(`Reins is not signed in to ${server.id}. ${messageOf(error)}`, 400, headers);
  }
}
