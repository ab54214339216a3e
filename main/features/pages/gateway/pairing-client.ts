import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import type { Clock } from '../../../../shared/clock';
import { ReinsError } from '../../../../shared/errors';
import { covers } from '../../../../shared/surface/scope';
import type { Person } from '../../../../shared/trace';
import { credentialUrl } from '../../../base/net/credential-url';
import type { Vault } from '../../../core/secrets/vault';
import type { Agent } from '../../../core/sessions/agents';
import type { Binding, Bindings } from './bindings';
import { normalizeCode } from './pairing-codes';
import type { PairingTerms } from './pairings';
import { causeOf, postJson, RemotePage } from './remote-gateway';

const claimSchema = z.object({
  token: z.string().regex(/^[\x21-\x7e]{1,4096}$/),
  tenantId: z.string().max(256),
  scope: z.array(z.string().max(256)).max(256),
  expiresAt: z.number(),
});
const refusalSchema = z.object({
  error: z.object({ code: z.string().max(100), message: z.string().max(1000) }),
});

const secretOf = ({ id }: Pick<Binding, 'id'>) => `page-${id}`;

/** Pairs with pages behind other gateways. Their tokens stay in the vault, and go only to the gateway that gave them. */
export class PairingClient {
  private readonly pages = new Map<string, RemotePage>();

  constructor(
    private readonly bindings: Bindings,
    private readonly vault: Vault,
    private readonly clock: Clock,
  ) {
    bindings.events.on('closed', (binding) => {
      if (!('gateway' in binding.via)) return;
      this.pageOf(binding)?.leave();
      this.pages.delete(binding.id);
      // If the keychain is locked, the token is taken out of it at the next start.
      vault.delete(secretOf(binding)).catch(() => {});
    });
    // With no keychain, a token lasted only for the run that claimed it.
    for (const binding of bindings.all())
      if ('gateway' in binding.via && !this.pageOf(binding)) bindings.end(binding, 'expired');
  }

  async pair(
    written: string,
    code: string,
    agent: Agent,
    { scope, ttlMs = Infinity, readsContent }: PairingTerms,
    by: Person,
  ): Promise<Binding> {
    const url = credentialUrl(written);
    const gateway = url.href.replace(/(\/mcp)?\/*$/, '');
    const claim = await claimAt(gateway, { code: normalizeCode(code), agentId: agent.name, scope, ttlMs });
    const id = `as_${randomUUID()}`;
    await this.vault.set(secretOf({ id }), claim.token);
    const binding: Binding = {
      id,
      agentId: agent.id,
      agentName: agent.name,
      title: claim.tenantId,
      origin: url.origin,
      // G6: a gateway that grants more than was asked for is not believed.
      scope: scope?.filter((entry) => covers(claim.scope, entry)) ?? claim.scope,
      readsContent,
      expiresAt: Math.min(claim.expiresAt, this.clock.now() + ttlMs),
      via: { gateway, scope: claim.scope },
    };
    return this.bindings.add(binding, by);
  }

  pageOf(binding: Binding): RemotePage | undefined {
    const token = this.vault.get(secretOf(binding));
    if (!('gateway' in binding.via) || !token) return undefined;
    const page =
      this.pages.get(binding.id) ??
      new RemotePage(binding.via.gateway, token, this.clock, () => this.bindings.end(binding, 'revoked'));
    this.pages.set(binding.id, page);
    return page;
  }
}

async function claimAt(gateway: string, request: object): Promise<z.output<typeof claimSchema>> {
  const { status, json } = await postJson(`${gateway}/v1/agent-sessions`, request).catch((error: unknown) => {
    throw new ReinsError('PAIRING_FAILED', `${gateway} could not be used: ${causeOf(error)}.`);
  });
  const claim = claimSchema.safeParse(json);
  if (claim.success) return claim.data;
  const refusal = refusalSchema.safeParse(json).data?.error;
  throw new ReinsError(
    'PAIRING_FAILED',
    refusal
      ? `The gateway refused (${refusal.code}): ${refusal.message}`
      : `${gateway} does not answer as a gateway would (HTTP ${status}).`,
  );
}
