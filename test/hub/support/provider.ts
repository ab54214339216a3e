import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import Provider from 'oidc-provider';

/** A real OpenID Connect provider on loopback, which signs in whoever is named in `next`. Give `env` to a hub, then call `serve`. */
export async function startProvider() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const issuer = `http://127.0.0.1:${server.address().port}`;
  const client = { client_id: 'reins-hub', client_secret: 'a secret of the tests' };
  const self = {
    issuer,
    next: '',
    env: {
      REINS_HUB_OIDC_ISSUER: issuer,
      REINS_HUB_OIDC_CLIENT_ID: client.client_id,
      REINS_HUB_OIDC_CLIENT_SECRET: client.client_secret,
    },
    serve(hubUrl: string) {
      const key = generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({ format: 'jwk' });
      const provider = new Provider(issuer, {
        clients: [
          { ...client, redirect_uris: [`${hubUrl}/`], token_endpoint_auth_method: 'client_secret_post' },
        ],
        jwks: { keys: [key] },
        cookies: { keys: ['a key of the tests'] },
        pkce: { required: () => true },
        features: { devInteractions: { enabled: false } },
        ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
        claims: { email: ['email', 'email_verified'], profile: ['name'] },
        findAccount: (_, sub) => ({
          accountId: sub,
          claims: () => ({
            sub,
            name: `Holder of ${sub}`,
            email: `${sub}@example.test`,
            email_verified: true,
          }),
        }),
      });
      const answer = provider.callback();
      server.on('request', async (request, response) => {
        if (!request.url.startsWith('/interaction/')) return answer(request, response);
        if (!self.next) return provider.interactionFinished(request, response, { error: 'access_denied' });
        const grant = new provider.Grant({ accountId: self.next, clientId: client.client_id });
        grant.addOIDCScope('openid profile email');
        const result = { login: { accountId: self.next }, consent: { grantId: await grant.save() } };
        await provider.interactionFinished(request, response, result);
      });
    },
    /** Follows the provider's redirects as a browser would, and gives the query with which it comes back. */
    async visit(url: string, account: string) {
      self.next = account;
      const cookies = [];
      while (url.startsWith(issuer)) {
        const { headers } = await fetch(url, { redirect: 'manual', headers: { cookie: cookies.join('; ') } });
        cookies.unshift(...headers.getSetCookie().map((cookie) => cookie.split(';')[0]));
        url = new URL(headers.get('location'), url).href;
      }
      return new URL(url).search;
    },
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
  return self;
}
