import type { IncomingMessage } from 'node:http';
import type { Defer } from '../../main/base/disposal';
import type { Log } from '../../main/base/log';
import { HttpServer } from '../../main/base/net/http';
import { failure } from '../../main/entries/console/console-over-http';
import { ReinsError } from '../../shared/errors';
import type { HubOptions } from '../options';
import { callerOf } from './address';

const DEFAULT_PORT = 7347;
const MAX_CONNECTIONS = 20_000;

/** Takes the port, which the origin may depend on. Requests are turned away until `open` is called. */
export async function listen(
  { host = '127.0.0.1', port, proxies }: HubOptions,
  { given, founded }: { given?: string; founded?: string },
  log: Log,
  defer: Defer,
) {
  let isOpen = false;
  const http: HttpServer = new HttpServer(log, {
    host,
    defaultPort: DEFAULT_PORT,
    maxConnections: MAX_CONNECTIONS,
    refusalOf({ headers }) {
      if (!isOpen) return failure(503, 'APP_NOT_RUNNING', 'The hub is starting or stopping. Try again.');
      // Programs send no Origin, and the hub's own pages send its own.
      if (headers.origin === undefined || headers.origin === origin) return undefined;
      return failure(403, 'UNAUTHORIZED', `This hub answers only its own pages. Open ${origin} instead.`);
    },
  });
  defer(() => http.close());
  const known = given ?? founded;
  await http.listen(port ?? (known?.startsWith('http:') ? Number(new URL(known).port || 80) : DEFAULT_PORT));

  const origin = given ?? new URL(`http://localhost:${http.port}`).origin;
  if (founded !== undefined && founded !== origin) {
    throw new ReinsError(
      'INVALID_PARAMS',
      `This team was founded at ${founded}, and its passkeys and devices work only there, not at ${origin}. Start the hub with --url ${founded}.`,
    );
  }
  const hops = proxies ?? Number(origin.startsWith('https:'));
  return {
    http,
    origin,
    callerOf: (request: IncomingMessage) => callerOf(request, hops),
    setOpen: (open: boolean) => void (isOpen = open),
  };
}
