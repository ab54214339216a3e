import { unescape } from 'node:querystring';
import type { Clock } from '../../../shared/clock';
import type { CredentialView } from '../../../shared/console/connections';
import { ReinsError } from '../../../shared/errors';
import { SECOND } from '../../../shared/limits';
import type { Settings } from '../../../shared/settings';
import type { Person } from '../../../shared/trace';
import { credentialUrl } from '../../base/net/credential-url';
import { RecentDurations } from '../../base/recent-durations';
import { KnownValues } from '../../core/secrets/known-values';
import { assertOwnVariable, variableOf, type Vault } from '../../core/secrets/vault';
import type { Trail } from '../../core/trail/trail';
import type { Collection, State } from '../../storage/state';

export interface Credential {
  /** Its name. */
  id: string;
  origin: string;
  header: string;
  scheme: string;
}

/** How long an origin is left alone after it has failed, or been slow, before it is tried again. */
const REST_MS = 30 * SECOND;

interface Services {
  state: State;
  vault: Vault;
  trail: Trail;
  clock: Clock;
  preferences: { settings: Settings };
}

/** What the user has said about HTTP origins: their credentials and their fallbacks. */
export class Origins {
  private readonly credentials: Collection<Credential>;
  private readonly fallbacks: Collection<{ id: string; fallback: string }>;
  private readonly durations: RecentDurations;
  private readonly restingUntil = new Map<string, number>();

  constructor(
    private readonly services: Services,
    private readonly onChange: () => void,
  ) {
    this.credentials = services.state.collection('credential');
    this.fallbacks = services.state.collection('fallback');
    this.durations = new RecentDurations(services.clock);
  }

  views() {
    const credentials = this.credentials.all().map(({ id, ...rest }): CredentialView => ({
      name: id,
      ...rest,
      hasSecret: this.secretOf(id) !== undefined,
      variable: variableOf(vaultName(id)),
    }));
    return {
      credentials,
      fallbacks: this.fallbacks.all().map(({ id: origin, fallback }) => ({ origin, fallback })),
    };
  }

  /** G7: a credential goes to its own origin and no other, whatever the agent names. */
  credentialFor(origin: string, name: string | undefined): Credential | undefined {
    const own = this.credentials.all().filter((credential) => credential.origin === origin);
    const [only, another] = own.filter(({ id }) => name === undefined || id === name.toLowerCase());
    if (!another && (only || name === undefined)) return only;
    throw new ReinsError(
      'INVALID_PARAMS',
      `Set credential to one that belongs to ${origin}: ${own.map(({ id }) => id).join(', ') || 'it has none'}.`,
    );
  }

  headerOf({ id, header, scheme }: Credential): Record<string, string> {
    const secret = this.secretOf(id);
    if (secret === undefined)
      throw new ReinsError(
        'NOT_FOUND',
        `The credential ${id} has no secret in this run. Ask the user to enter it in Settings.`,
      );
    return { [header.toLowerCase()]: `${scheme} ${secret}`.trim() };
  }

  /** G7: a server that puts its key in a redirect must not thereby hand it to another origin. */
  assertCarriesNoKey(from: string, to: URL): void {
    const keys = new KnownValues();
    for (const { id } of this.credentials.all().filter(({ origin }) => origin === from)) {
      const secret = this.secretOf(id) ?? '';
      // A host's name loses its capitals.
      for (const form of [secret, secret.toLowerCase()]) keys.add(form, id);
    }
    const [found] = keys.find(`${to.href} ${unescape(to.href)}`);
    if (!found) return;
    throw new ReinsError(
      'SENSITIVE_CONTENT',
      `The request was not passed on to another origin, because that URL holds the credential ${found.name}.`,
    );
  }

  fallbackOf(origin: string): string | undefined {
    return this.fallbacks.get(origin)?.fallback;
  }

  isResting(origin: string): boolean {
    return (this.restingUntil.get(origin) ?? 0) > this.services.clock.elapsed();
  }

  observe(origin: string, ms: number, failed: boolean): void {
    const { clock, preferences } = this.services;
    if (!this.fallbacks.get(origin)) return;
    this.durations.add(origin, ms);
    const threshold = preferences.settings.slowMs.http ?? Infinity;
    if (failed || (this.durations.p95(origin) ?? 0) > threshold)
      this.restingUntil.set(origin, clock.elapsed() + REST_MS);
  }

  async saveCredential(
    { name, secret, ...given }: Omit<Credential, 'id'> & { name: string; secret?: string },
    by: Person,
  ): Promise<void> {
    assertOwnVariable(name, this.names());
    const { origin, pathname } = credentialUrl(given.origin);
    if (pathname !== '/')
      throw new ReinsError(
        'INVALID_PARAMS',
        `A credential goes to every path of its origin. If you mean that, enter ${origin}.`,
      );
    if (!secret && this.secretOf(name) === undefined)
      throw new ReinsError('INVALID_PARAMS', 'Enter the secret.');
    const credential = { id: name, ...given, origin };
    const before = this.credentials.get(name);
    if (before && before.origin !== credential.origin && !secret)
      throw new ReinsError('INVALID_PARAMS', 'Enter the secret again to send it to another origin.');
    const commit = () =>
      this.services.trail.change(
        {
          type: 'settings.changed',
          summary: `The credential ${name} was saved.`,
          before,
          after: credential,
          by,
        },
        () => this.credentials.put(credential),
      );
    if (secret) await this.services.vault.set(vaultName(name), secret, commit);
    else commit();
    this.onChange();
  }

  async removeCredential(name: string, by: Person): Promise<void> {
    this.services.trail.change(
      {
        type: 'settings.changed',
        summary: `The credential ${name} was removed.`,
        before: this.credentials.get(name),
        by,
      },
      () => this.credentials.remove(name),
    );
    this.onChange();
    await this.services.vault.delete(vaultName(name));
  }

  setFallback(written: string, writtenFallback: string | null, by: Person): void {
    const [origin, fallback] = [
      credentialUrl(written).origin,
      writtenFallback === null ? undefined : credentialUrl(writtenFallback).origin,
    ];
    if (
      fallback &&
      (fallback === origin ||
        this.fallbackOf(fallback) ||
        this.fallbacks.all().some((other) => other.fallback === origin))
    ) {
      throw new ReinsError('INVALID_PARAMS', 'A fallback cannot have a fallback of its own.');
    }
    this.services.trail.change(
      {
        type: 'settings.changed',
        summary: `The fallback of ${origin} changed.`,
        before: this.fallbackOf(origin),
        after: fallback,
        by,
      },
      () => (fallback ? this.fallbacks.put({ id: origin, fallback }) : this.fallbacks.remove(origin)),
    );
    this.onChange();
  }

  private names(): string[] {
    return this.credentials.all().map(({ id }) => id);
  }

  private secretOf(id: string): string | undefined {
    return this.services.vault.get(vaultName(id), this.names().map(vaultName));
  }
}

const vaultName = (name: string) => `http-${name}`;
