import type {
  AuthOptions,
  OAuthClientProvider,
  OAuthDiscoveryState,
  StoredOAuthClientInformation,
  StoredOAuthTokens,
} from '@modelcontextprotocol/client';
import type { Clock } from '../../../shared/clock';
import { ReinsError } from '../../../shared/errors';
import { MINUTE, SECOND } from '../../../shared/limits';
import { randomId } from '../../base/digest';
import { credentialUrl } from '../../base/net/credential-url';
import { LOOPBACK_HOST } from '../../base/net/http';
import type { Vault } from '../../core/secrets/vault';
import type { Collection } from '../../storage/state';
import type { Outgoing } from '../../base/net/outgoing';

export const CALLBACK_PATH = '/oauth/callback';
const SIGN_IN_MS = 10 * MINUTE;
const REQUEST_MS = 30 * SECOND;

/** What is known of signing in to one server, apart from the secrets, which are in the vault. */
export interface SignInRecord {
  /** The server's name. */
  id: string;
  /** Reins as the authorization server knows it. Without `redirectUrl`, a person registered it. */
  client?: { client_id: string; issuer?: string; token_endpoint_auth_method?: string; redirectUrl?: string };
  /** Who issued the tokens. They are sent for renewal to nobody else. */
  issuer?: string;
  /** What the server named when it last refused a request. */
  scope?: string;
  resourceMetadataUrl?: string;
}

const SECRETS = ['access-token', 'refresh-token', 'client-secret'] as const;
type Secret = (typeof SECRETS)[number];

export interface SignInServices {
  records: Collection<SignInRecord>;
  vault: Vault;
  clock: Clock;
  outgoing: () => Promise<Outgoing>;
  ownPort: () => number;
}

export class SignInNeeded extends Error {
  constructor() {
    super("A person must sign in to it, in Reins' Settings.");
  }
}

/** OAuth for one server: a person signs in once, and its tokens are then renewed as the server refuses them. */
export class SignIn {
  /** Only signing in again will make the server answer. */
  needed = false;
  /** By their `state`. A person may have several tabs open, and finish in any of them. */
  private readonly attempts = new Map<string, { until: number; provider: OAuthClientProvider }>();
  private renewal?: Promise<void>;
  private refused?: string | null;
  private challenge: Pick<SignInRecord, 'scope' | 'resourceMetadataUrl'> = {};

  constructor(
    private readonly name: string,
    private readonly url: () => string,
    private readonly services: SignInServices,
    /** It is for an address that is being tried, so it must not see what is kept for an earlier one. */
    private onTrial = false,
  ) {}

  get isSignedIn(): boolean {
    return this.secret('access-token') !== undefined;
  }

  /** It has had tokens and has none now, as after signing out, or after a restart with no keychain. */
  get isSignedOut(): boolean {
    return this.record.issuer !== undefined && !this.isSignedIn;
  }

  async accessToken(): Promise<string | undefined> {
    await this.renewal?.catch(() => {});
    return this.secret('access-token');
  }

  /** `sent` is the Authorization header that was refused. */
  noteRefusal(
    { scope, resourceMetadataUrl, error }: { scope?: string; resourceMetadataUrl?: URL; error?: string },
    sent: string | null,
  ): void {
    const earlier = { ...this.record, ...this.challenge };
    const scopes = new Set(`${earlier.scope ?? ''} ${scope ?? ''}`.split(' ').filter(Boolean));
    this.challenge = {
      scope: [...scopes].join(' ') || undefined,
      resourceMetadataUrl: resourceMetadataUrl?.href ?? earlier.resourceMetadataUrl,
    };
    this.refused = sent;
    this.needed ||= error === 'insufficient_scope' && this.isSignedIn;
  }

  /** A refresh token may work only once, so calls that were refused together share one renewal. */
  renew(): Promise<void> {
    if (this.isSignedIn && this.refused !== `Bearer ${this.secret('access-token')}`) return Promise.resolve();
    return (this.renewal ??= this.refresh().finally(() => (this.renewal = undefined)));
  }

  /** Gives the address at which the person signs in. */
  async begin(): Promise<string> {
    const state = randomId();
    let address = '';
    const provider = this.provider(state, (url) => (address = url.href));
    await this.authorize(provider, { forceReauthorization: true });
    this.assertMayVisit(new URL(address));
    this.attempts.set(state, { until: this.services.clock.now() + SIGN_IN_MS, provider });
    return address;
  }

  awaits(state = ''): boolean {
    return this.services.clock.now() < (this.attempts.get(state)?.until ?? 0);
  }

  async finish({ state = '', code, iss, error }: Partial<Record<string, string>>): Promise<void> {
    const attempt = this.attempts.get(state);
    this.attempts.delete(state);
    if (!attempt || code === undefined)
      throw new ReinsError(
        'SERVER_UNAVAILABLE',
        `The sign-in was not completed (${error ?? 'no code was given'}).`,
      );
    await this.authorize(attempt.provider, { authorizationCode: code, iss });
    this.attempts.clear();
    this.needed = false;
  }

  /** For a server that does not let clients register themselves. */
  async useClient({ id, secret }: { id: string; secret?: string }): Promise<void> {
    await this.keep('client-secret', secret);
    this.update({ client: { client_id: id } });
  }

  /** Its address has been saved, so whatever was kept for an earlier one goes. */
  async endTrial(): Promise<void> {
    if (!this.onTrial) return;
    this.onTrial = false;
    await this.forget(true);
  }

  /** With `all`, the client's registration goes too. */
  async forget(all: boolean): Promise<void> {
    this.attempts.clear();
    for (const secret of all ? SECRETS : SECRETS.slice(0, 2)) await this.keep(secret, undefined);
    if (all) this.services.records.remove(this.name);
  }

  private async refresh(): Promise<void> {
    if (this.secret('refresh-token') !== undefined) {
      if ((await this.authorize(this.provider(randomId()), {})) === 'AUTHORIZED') return;
      // The SDK drops a token that was refused, and keeps one that it could not try.
      if (this.secret('refresh-token') !== undefined)
        throw new Error('Its token has expired, and the service that renews it did not answer.');
    } else if (!(await this.isOffered())) {
      throw new Error(
        'It asks for a credential (HTTP 401), and offers no sign-in. Give it an Authorization header.',
      );
    }
    this.needed = true;
    throw new SignInNeeded();
  }

  private async isOffered(): Promise<boolean> {
    const { discoverOAuthServerInfo } = await import('@modelcontextprotocol/client');
    const { authorizationServerMetadata } = await discoverOAuthServerInfo(this.url(), this.discovery());
    return authorizationServerMetadata !== undefined;
  }

  private async authorize(provider: OAuthClientProvider, options: Partial<AuthOptions>) {
    const { auth } = await import('@modelcontextprotocol/client');
    return auth(provider, { serverUrl: this.url(), ...this.discovery(), ...options });
  }

  private discovery(): Pick<AuthOptions, 'scope' | 'resourceMetadataUrl' | 'fetchFn'> {
    const { scope, resourceMetadataUrl } = { ...this.record, ...this.challenge };
    return {
      scope,
      resourceMetadataUrl: resourceMetadataUrl === undefined ? undefined : new URL(resourceMetadataUrl),
      fetchFn: async (address, init) => {
        const url = new URL(address);
        this.assertMayVisit(url);
        return (await this.services.outgoing()).fetch(url, {
          ...init,
          signal: AbortSignal.timeout(REQUEST_MS),
        });
      },
    };
  }

  /** The server names these addresses, so a remote one may not point into this machine. */
  private assertMayVisit(url: URL): void {
    credentialUrl(url.origin);
    const isOwn = url.port === String(this.services.ownPort());
    if (LOOPBACK_HOST.test(url.host) && (isOwn || !LOOPBACK_HOST.test(new URL(this.url()).host)))
      throw new ReinsError(
        'SERVER_UNAVAILABLE',
        `It sends its sign-in to ${url.origin} on this machine, which Reins refuses.`,
      );
  }

  /** With `redirect` it signs a person in, and changes nothing that is kept until that succeeds. Without, it renews. */
  private provider(state: string, redirect?: (url: URL) => unknown): OAuthClientProvider {
    const redirectUrl = `http://127.0.0.1:${this.services.ownPort()}${CALLBACK_PATH}`;
    const held: {
      verifier: string;
      discovered?: OAuthDiscoveryState;
      client?: StoredOAuthClientInformation;
    } = { verifier: '' };
    return {
      redirectUrl,
      sdkLogger: { warn() {} },
      clientMetadata: {
        client_name: 'Reins',
        redirect_uris: [redirectUrl],
        grant_types: ['authorization_code', 'refresh_token'],
        response_types: ['code'],
        token_endpoint_auth_method: 'none',
      },
      state: () => state,
      redirectToAuthorization: (url) => void redirect?.(url),
      codeVerifier: () => held.verifier,
      saveCodeVerifier: (verifier) => void (held.verifier = verifier),
      discoveryState: () => held.discovered,
      saveDiscoveryState: (discovered) => void (held.discovered = discovered),
      clientInformation: () => {
        const { client } = this.record;
        // Each sign-in registers anew, since only the browser would learn that the service has forgotten Reins.
        const usable = client && !(redirect && client.redirectUrl);
        return (
          held.client ?? (usable ? { ...client, client_secret: this.secret('client-secret') } : undefined)
        );
      },
      saveClientInformation: (client) => void (held.client = client),
      tokens: () => this.tokens(),
      saveTokens: async ({ access_token, refresh_token, issuer }) => {
        if (held.client) await this.keepClient(held.client, redirectUrl);
        await this.keep('refresh-token', refresh_token);
        await this.keep('access-token', access_token);
        this.update({ issuer, ...this.challenge });
      },
      invalidateCredentials: async (what) => {
        if (redirect || (what !== 'tokens' && what !== 'all')) return;
        await this.keep('refresh-token', undefined);
        await this.keep('access-token', undefined);
      },
    };
  }

  private async keepClient(
    { client_id, client_secret, issuer, ...more }: StoredOAuthClientInformation,
    redirectUrl: string,
  ): Promise<void> {
    const registered = 'redirect_uris' in more && {
      redirectUrl,
      token_endpoint_auth_method: more.token_endpoint_auth_method,
    };
    await this.keep('client-secret', client_secret);
    this.update({ client: { client_id, issuer, ...registered } });
  }

  private tokens(): StoredOAuthTokens | undefined {
    const [access_token, refresh_token] = [this.secret('access-token'), this.secret('refresh-token')];
    return access_token === undefined
      ? undefined
      : { access_token, refresh_token, token_type: 'Bearer', issuer: this.record.issuer };
  }

  private get record(): SignInRecord {
    return (this.onTrial ? undefined : this.services.records.get(this.name)) ?? { id: this.name };
  }

  private update(change: Partial<SignInRecord>): void {
    this.services.records.put({ ...this.record, ...change });
  }

  private secret(which: Secret): string | undefined {
    return this.onTrial ? undefined : this.services.vault.get(`mcp.${this.name}.oauth.${which}`);
  }

  private async keep(which: Secret, value: string | undefined): Promise<void> {
    const [{ vault }, name] = [this.services, `mcp.${this.name}.oauth.${which}`];
    if (value === this.secret(which)) return;
    await (value === undefined ? vault.delete(name) : vault.set(name, value));
  }
}
