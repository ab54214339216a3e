import { extractWWWAuthenticateParams, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { hasAuthorization } from './launch';
import type { Outgoing } from '../../base/net/outgoing';
import type { SignIn } from './sign-in';

/** It goes only to the server's own URL. Its credential is either among `headers`, or comes from signing in. */
export class HttpTransport extends StreamableHTTPClientTransport {
  /** Why it ended. */
  fault?: string;

  constructor(
    private readonly url: URL,
    headers: Record<string, string>,
    private readonly outgoing: Outgoing,
    private readonly signIn: SignIn,
  ) {
    const authProvider = hasAuthorization(headers)
      ? undefined
      : { token: () => signIn.accessToken(), onUnauthorized: () => signIn.renew() };
    super(url, { requestInit: { headers }, authProvider, fetch: (_, init) => this.exchange(init) });
  }

  private async exchange(init: RequestInit = {}): Promise<Response> {
    // The SDK would wait out the timeout for an answer whose stream has broken.
    const giveUp = (fault: string) => {
      this.fault ??= fault;
      return this.close();
    };
    const response = await this.outgoing.fetch(this.url, init, init.method === 'POST' ? giveUp : undefined);
    const { status } = response;
    if (status >= 300 && status < 400)
      throw new Error('It answered with a redirect, which Reins does not follow. Give its final URL.');
    if (status === 401 || status === 403)
      this.signIn.noteRefusal(
        extractWWWAuthenticateParams(response),
        new Headers(init.headers).get('authorization'),
      );
    return response;
  }
}
