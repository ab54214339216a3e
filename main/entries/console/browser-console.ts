import { createReadStream, rmSync } from 'node:fs';
import { pipeline } from 'node:stream';
import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response';
import { z } from 'zod';
import { CONSOLE_ROUTES } from '../../../shared/console/contract';
import { KiB } from '../../../shared/limits';
import type { Aside } from '../../base/aside';
import { randomToken, sha256 } from '../../base/digest';
import { serveAsset } from '../../base/net/assets';
import { bearerOf, type HttpContext, type HttpServer, isForeignOrigin, readJson } from '../../base/net/http';
import type { Console, Principal } from '../../core/console/console';
import type { Exports } from '../../features/audit/exports';
import { answerCall, failure, respond, streamEvents } from './console-over-http';

const NEW_LINK = 'Press Enter in the terminal that runs Reins for a new link.';

/**
 * The console over HTTP, for `reins serve` only. Its secrets live in memory, as hashes, and travel as
 * bearer tokens: a cookie would also be sent to every other port on localhost.
 */
export class BrowserConsole {
  private unusedLink?: string;
  private readonly credentials = new Set<string>();

  constructor(
    private readonly http: HttpServer,
    private readonly console: Console,
    /** Whoever holds the link is the person at this machine. */
    private readonly owner: () => Principal,
    private readonly exports: Exports,
    buildFolder: string,
    aside?: Aside,
  ) {
    http.routes
      .use('/console/*', async (c: HttpContext, next) => {
        if (isForeignOrigin(c)) return failure(403, 'UNAUTHORIZED', 'Other sites may not use the console.');
        const signedIn = c.req.path === CONSOLE_ROUTES.login || this.credentials.has(sha256(bearerOf(c)));
        return signedIn ? next() : failure(401, 'UNAUTHORIZED', `This tab is not signed in. ${NEW_LINK}`);
      })
      .post(CONSOLE_ROUTES.login, (c) => this.login(c))
      .post(CONSOLE_ROUTES.method(':method'), (c) => answerCall(c, this.console, this.owner(), aside))
      .get(CONSOLE_ROUTES.events, (c) => streamEvents(c, this.console))
      .get('/download/*', (c) => this.download(c))
      .on('GET', ['/', '/assets/*'], (c) => serveAsset(buildFolder, c.req.url));
  }

  /** A link that works once. It replaces any earlier one that was not used. */
  newLink(): string {
    const secret = randomToken('reins_');
    this.unusedLink = sha256(secret);
    return `${this.http.baseUrl}/#${secret}`;
  }

  private async login(c: HttpContext): Promise<Response> {
    const body = z.object({ secret: z.string() }).safeParse(await readJson(c, KiB).catch(() => undefined));
    if (!body.success || sha256(body.data.secret) !== this.unusedLink) {
      return failure(401, 'UNAUTHORIZED', `This link has been used, or replaced by a newer one. ${NEW_LINK}`);
    }
    this.unusedLink = undefined;
    const credential = randomToken('reins_');
    this.credentials.add(sha256(credential));
    return respond(200, { ok: true, value: { credential } });
  }

  /** A link cannot carry the credential, so it has a secret of its own, which works once. */
  private download({ req, env: { outgoing } }: HttpContext): Response {
    const found = this.exports.collect(req.path);
    if (!found) return failure(404, 'NOT_FOUND', 'This link has been used. Export again.');
    const { file, name } = found;
    outgoing.writeHead(200, {
      'content-type': 'application/octet-stream',
      'content-disposition': `attachment; filename="${name}"`,
    });
    pipeline(
      createReadStream(file).once('open', () => rmSync(file)),
      outgoing,
      () => {},
    );
    return RESPONSE_ALREADY_SENT;
  }
}
