import * as oidc from 'openid-client';
import { LOOPBACK_HOST } from '../../main/base/net/http';
import { Outgoing } from '../../main/base/net/outgoing';
import { messageOf, ReinsError } from '../../shared/errors';
import { HOUR } from '../../shared/limits';
import type { Needs } from '../services';

const TIMEOUT_SECONDS = 10;

/** Who the provider says that somebody is. */
export interface Identity {
  account: { issuer: string; subject: string };
  name?: string;
  email?: string;
}

/** The team's OpenID Connect provider. The state, nonce and PKCE verifier all derive from a ticket that the browser keeps. */
export class Provider {
  private readonly outgoing: Outgoing;
  private discovered?: { configuration: Promise<oidc.Configuration>; at: number };

  private constructor(
    readonly issuer: URL,
    private readonly clientId: string,
    private readonly needs: Needs<'env' | 'clock' | 'mac' | 'origin'>,
  ) {
    this.outgoing = new Outgoing(needs.env);
  }

  static fromEnvironment(needs: Needs<'env' | 'clock' | 'mac' | 'origin'>): Provider | undefined {
    const { REINS_HUB_OIDC_ISSUER: named, REINS_HUB_OIDC_CLIENT_ID: clientId } = needs.env;
    if (!named && !clientId) return undefined;
    const issuer = URL.parse(named ?? '');
    if (!clientId || !issuer || !(issuer.protocol === 'https:' || LOOPBACK_HOST.test(issuer.host))) {
      throw new ReinsError(
        'INVALID_PARAMS',
        'OpenID Connect needs both REINS_HUB_OIDC_ISSUER, an https address, and REINS_HUB_OIDC_CLIENT_ID.',
      );
    }
    return new Provider(issuer, clientId, needs);
  }

  async authorizationUrl(ticket: string): Promise<string> {
    const { state, nonce, verifier } = this.secretsOf(ticket);
    return oidc.buildAuthorizationUrl(await this.configuration(), {
      redirect_uri: `${this.needs.origin}/`,
      scope: 'openid profile email',
      state,
      nonce,
      code_challenge: await oidc.calculatePKCECodeChallenge(verifier),
      code_challenge_method: 'S256',
    }).href;
  }

  /** `query` is what the provider sent the browser back with. `isKnown` spares a request for a name that is not needed. */
  async identify(
    ticket: string,
    query: string,
    isKnown: (account: Identity['account']) => boolean,
  ): Promise<Identity> {
    const { state, nonce, verifier } = this.secretsOf(ticket);
    const url = Object.assign(new URL(this.needs.origin), { search: query });
    if (url.searchParams.get('state') !== state)
      throw new ReinsError('UNAUTHORIZED', 'That sign-in did not begin in this browser. Try again.');
    const configuration = await this.configuration();
    try {
      const checks = { expectedState: state, expectedNonce: nonce, pkceCodeVerifier: verifier };
      const tokens = await oidc.authorizationCodeGrant(configuration, url, checks);
      const claims = tokens.claims();
      if (!claims) throw new Error('it sent no ID token');
      const account = { issuer: claims.iss, subject: claims.sub };
      if (isKnown(account)) return { account };
      const { name, email, email_verified } = configuration.serverMetadata().userinfo_endpoint
        ? { ...claims, ...(await oidc.fetchUserInfo(configuration, tokens.access_token, claims.sub)) }
        : claims;
      return {
        account,
        name: typeof name === 'string' ? name : undefined,
        email: typeof email === 'string' && email_verified === true ? email : undefined,
      };
    } catch (error) {
      throw new ReinsError('UNAUTHORIZED', `${this.issuer.host} did not sign you in (${causeOf(error)}).`);
    }
  }

  close(): Promise<void> {
    return this.outgoing.close();
  }

  private secretsOf(ticket: string) {
    const { mac } = this.needs;
    return { state: mac('state', ticket), nonce: mac('nonce', ticket), verifier: mac('verifier', ticket) };
  }

  /** It is asked for at the first sign-in, so that a hub starts, and passkeys work, while the provider is down. */
  private configuration(): Promise<oidc.Configuration> {
    const now = this.needs.clock.elapsed();
    if (!this.discovered || now - this.discovered.at > HOUR)
      this.discovered = { configuration: this.discover(), at: now };
    return this.discovered.configuration;
  }

  private async discover(): Promise<oidc.Configuration> {
    try {
      return await oidc.discovery(
        this.issuer,
        this.clientId,
        this.needs.env.REINS_HUB_OIDC_CLIENT_SECRET,
        undefined,
        {
          timeout: TIMEOUT_SECONDS,
          [oidc.customFetch]: (url, { body, ...init }) =>
            this.outgoing.fetch(new URL(url), {
              ...init,
              body: body instanceof URLSearchParams ? body : undefined,
            }),
          execute: [
            oidc.enableNonRepudiationChecks,
            ...(this.issuer.protocol === 'http:' ? [oidc.allowInsecureRequests] : []),
          ],
        },
      );
    } catch (error) {
      this.discovered = undefined;
      throw new ReinsError(
        'NETWORK_ERROR',
        `The hub cannot use the provider at ${this.issuer.host} (${causeOf(error)}). A passkey still works.`,
      );
    }
  }
}

function causeOf(error: unknown): string {
  if (error instanceof oidc.AuthorizationResponseError || error instanceof oidc.ResponseBodyError)
    return error.error_description ?? error.error;
  return messageOf(error instanceof Error && error.cause instanceof Error ? error.cause : error);
}
