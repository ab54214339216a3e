import { EventEmitter, setMaxListeners } from 'node:events';
import type { ControlEvent } from '../../../../shared/audit';
import type { Clock } from '../../../../shared/clock';
import { ReinsError } from '../../../../shared/errors';
import { covers } from '../../../../shared/surface/scope';
import type { Person } from '../../../../shared/trace';
import { ExpiryTimer } from '../../../base/expiry-timer';
import type { Agents } from '../../../core/sessions/agents';
import type { Trail } from '../../../core/trail/trail';
import type { Collection } from '../../../storage/state';
import { GatewayError } from './gateway-error';

/** A page paired to an agent. At the embedded gateway it is what Pling calls an agent session. */
export interface Binding {
  id: string;
  agentId: string;
  /** The agent's name as the page is told it. */
  agentName: string;
  title: string;
  origin: string;
  userId?: string;
  scope: string[];
  readsContent: boolean;
  expiresAt: number;
  via:
    | { pageSessionId: string; tenantId: string }
    /** `scope` is what that gateway granted, which narrowing does not change. */
    | { gateway: string; scope?: string[] };
}

export const pageSessionIdOf = ({ via }: Binding) => ('pageSessionId' in via ? via.pageSessionId : undefined);

/** Two tabs of one app, or one tab before and after a reload, with the same agent and user. */
export const areAlike = (a: Binding, b: Binding) =>
  a.agentId === b.agentId && a.origin === b.origin && a.userId === b.userId && appOf(a) === appOf(b);

/** Behind another gateway the origin is the gateway's, and the title is the tenant's id. */
const appOf = ({ via, title }: Binding) => ('gateway' in via ? title : via.tenantId);

/** G6: a scope can only narrow. */
export function assertWithin(wider: string[], scope: string[]): void {
  const outside = scope.find((entry) => !covers(wider, entry));
  if (outside !== undefined)
    throw new GatewayError(
      'SCOPE_NOT_ALLOWED',
      `"${outside}" is outside the scope on offer: ${wider.join(', ')}.`,
    );
}

/** Stands for the binding itself among the entries of its scope, none of which is empty. */
const WHOLE = '';

export class Bindings {
  readonly events = new EventEmitter<{ opened: [Binding]; closed: [Binding] }>();
  private readonly expiry: ExpiryTimer<Binding>;
  private readonly controllers = new Map<string, Map<string, AbortController>>();

  constructor(
    private readonly stored: Collection<Binding>,
    private readonly agents: Agents,
    private readonly trail: Trail,
    clock: Clock,
    private readonly onChange: () => void,
  ) {
    this.expiry = new ExpiryTimer(
      clock,
      () => stored.all(),
      (binding) => this.end(binding, 'expired'),
    );
    agents.events.on('revoked', (agentId) =>
      this.of(agentId).forEach((binding) => this.end(binding, 'revoked')),
    );
  }

  all(): Binding[] {
    this.expiry.sweep();
    return this.stored.all();
  }

  of(agentId: string): Binding[] {
    return this.all().filter((binding) => binding.agentId === agentId);
  }

  onPage(pageSessionId: string): Binding | undefined {
    return this.all().find((binding) => pageSessionIdOf(binding) === pageSessionId);
  }

  get(id: string): Binding {
    const binding = this.all().find((candidate) => candidate.id === id);
    if (!binding) throw new ReinsError('PAGE_NOT_PAIRED', 'That page is no longer paired.');
    return binding;
  }

  /** Aborts when the binding ends or loses that entry of its scope, which withdraws whatever waits on it. */
  lifetime({ id }: Binding, entry = WHOLE): AbortSignal {
    const byEntry = this.controllers.get(id) ?? new Map<string, AbortController>();
    const controller = byEntry.get(entry) ?? new AbortController();
    setMaxListeners(0, controller.signal);
    this.controllers.set(id, byEntry.set(entry, controller));
    return controller.signal;
  }

  add(binding: Binding, by?: Person): Binding {
    const { scope, readsContent, userId } = binding;
    const after = { scope, readsContent, userId, expiresAt: new Date(binding.expiresAt).toISOString() };
    return this.save(binding, {
      type: 'page.paired',
      summary: `${describe(binding)} was paired.`,
      after,
      by,
    });
  }

  narrow(binding: Binding, scope: string[], by: Person): void {
    assertWithin(binding.scope, scope);
    const summary = `The scope of ${describe(binding)} was narrowed.`;
    this.save(
      { ...binding, scope },
      { type: 'page.narrowed', summary, before: binding.scope, after: scope, by },
    );
    this.withdraw(
      binding,
      (entry) => entry !== WHOLE && !covers(scope, entry),
      'was narrowed to leave this out',
    );
  }

  end(binding: Binding, why: 'revoked' | 'expired', by?: Person): void {
    if (!this.stored.get(binding.id)) return;
    this.trail.end(this.stored, binding.id, why, {
      type: `page.${why}`,
      summary: `The pairing of ${describe(binding)} was ${why}.`,
      by,
    });
    this.withdraw(binding, () => true, `was ${why}`);
    this.controllers.delete(binding.id);
    this.events.emit('closed', binding);
    if (this.agents.has(binding.agentId) && this.agents.get(binding.agentId).guest)
      this.agents.revoke(binding.agentId, by);
    this.onChange();
  }

  close(): void {
    this.expiry.close();
  }

  private withdraw({ id, origin }: Binding, which: (entry: string) => boolean, why: string): void {
    const reason = new ReinsError(
      'REVOKED',
      `The pairing with ${origin} ${why}. A person must pair it again.`,
    );
    for (const [entry, controller] of this.controllers.get(id) ?? [])
      if (which(entry)) controller.abort(reason);
  }

  private save(binding: Binding, event: ControlEvent): Binding {
    this.trail.change(event, () => this.stored.put(binding));
    this.expiry.sweep();
    this.events.emit('opened', binding);
    this.onChange();
    return binding;
  }
}

function describe({ title, origin, agentName }: Binding): string {
  return `${title} (${origin}) with ${agentName}`;
}
