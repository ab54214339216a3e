import { readFileSync } from 'node:fs';
import { z } from 'zod';
import { scopeSchema } from '../../../../shared/console/pages';
import { ReinsError } from '../../../../shared/errors';
import { validate } from '../../../../shared/intent';
import { DAY, MINUTE } from '../../../../shared/limits';
import type { Person } from '../../../../shared/trace';
import { sha256 } from '../../../base/digest';
import { parseJsonc } from '../../../base/jsonc';
import type { Vault } from '../../../core/secrets/vault';
import type { Trail } from '../../../core/trail/trail';
import type { Cell } from '../../../storage/state';
import { GatewayError } from './gateway-error';

/** The tenant of pages that have no back end. */
export const LOCAL_TENANT = 'local';
/** The tenant of the browser extension's tabs. No configured one has this id, since theirs are trimmed. */
export const EXTENSION_TENANT = ' extension';
const ADMIN_TOKEN = 'gateway-admin-token';

const positive = z.int().positive();
const origin = z
  .url({ protocol: /^https?$/, abort: true })
  .refine(
    (url) => new URL(url).href === `${new URL(url).origin}/`,
    'must be a bare origin, such as https://app.example.com',
  )
  .transform((url) => new URL(url).origin);

const tenantSchema = z
  .object({
    id: z.string().trim().min(1).max(128),
    displayName: z.string().trim().min(1).max(256).optional(),
    origins: z.array(origin).optional(),
    origin: origin.optional(),
    maxPageSessionTtlMs: positive.default(DAY),
    maxAgentSessionTtlMs: positive.default(DAY),
    publicDemo: z
      .object({
        origins: z.array(origin).min(1),
        scope: scopeSchema,
        pageSessionTtlMs: positive.default(DAY),
        maxSessionsPerWindow: positive.default(30),
        windowMs: positive.default(10 * MINUTE),
        maxActiveSessions: positive.default(40),
        userIdPrefix: z.string().trim().min(1).default('public-demo'),
      })
      .optional(),
  })
  .transform(({ origin: one, origins = one ? [one] : [], displayName, ...rest }) => ({
    ...rest,
    origins,
    displayName: displayName ?? rest.id,
  }))
  .refine(({ origins }) => origins.length > 0, 'needs "origins"')
  .refine(
    ({ origins, publicDemo }) => publicDemo?.origins.every((o) => origins.includes(o)) ?? true,
    'has a publicDemo origin that is not its own',
  );

const fileSchema = z.object({
  tenants: z
    .array(tenantSchema)
    .min(1)
    .refine((all) => new Set(all.map(({ id }) => id)).size === all.length, 'two have the same id'),
});

export type Tenant = z.output<typeof tenantSchema>;

export function readTenants(file: string): Tenant[] {
  return parseTenants(readFileSync(file, 'utf8'), file);
}

function parseTenants(text: string, name: string): Tenant[] {
  return validate(fileSchema, parseJsonc(text, name), name).tenants;
}

/** The web apps whose back ends may use the embedded gateway: from `--gateway-config`, or else from Settings. */
export class Tenants {
  all: Tenant[];

  constructor(
    readonly fromCommandLine: Tenant[] | undefined,
    private readonly stored: Cell<Tenant[]>,
    /** Reins only checks the token, so its hash is enough where no keychain keeps the token itself. */
    private readonly storedHash: Cell<string>,
    private readonly vault: Vault,
    private readonly env: NodeJS.ProcessEnv,
    private readonly trail: Trail,
  ) {
    this.all = fromCommandLine ?? stored.get() ?? [];
    if (fromCommandLine && !this.hasAdminToken) {
      throw new ReinsError(
        'INVALID_PARAMS',
        '--gateway-config needs an admin token. Set SURFACE_ADMIN_TOKEN.',
      );
    }
  }

  get hasAdminToken(): boolean {
    return this.adminHash !== undefined;
  }

  private get adminHash(): string | undefined {
    const token = this.env.SURFACE_ADMIN_TOKEN?.trim() || this.vault.get(ADMIN_TOKEN);
    return token ? sha256(token) : this.storedHash.get();
  }

  get demoTenantId(): string {
    return this.env.SURFACE_DEMO_TENANT_ID ?? 'demo';
  }

  find(id: string): Tenant | undefined {
    return this.all.find((tenant) => tenant.id === id);
  }

  get(id: string): Tenant {
    const tenant = this.find(id);
    if (!tenant) throw new GatewayError('UNKNOWN_TENANT', 'There is no tenant with that id.');
    return tenant;
  }

  lists(origin: string): boolean {
    return this.all.some(({ origins }) => origins.includes(origin));
  }

  isAdmin(token: string): boolean {
    return sha256(token) === this.adminHash;
  }

  async configure(text: string | null, adminToken: string | undefined, by: Person): Promise<void> {
    if (this.fromCommandLine)
      throw new ReinsError('UNSUPPORTED', 'The tenants come from --gateway-config in this run.');
    const after = text === null ? [] : parseTenants(text, 'The tenants file');
    const commit = () => {
      this.trail.change(
        {
          type: 'settings.changed',
          summary: "The gateway's tenants changed.",
          before: this.all,
          after,
          by,
        },
        () => {
          this.stored.set(after);
          if (text === null) this.storedHash.clear();
          else if (adminToken) this.storedHash.set(sha256(adminToken));
        },
      );
      this.all = after;
    };
    if (text !== null && adminToken) await this.vault.set(ADMIN_TOKEN, adminToken, commit);
    else commit();
    if (text === null) await this.vault.delete(ADMIN_TOKEN);
  }
}
