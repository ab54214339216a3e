import { z } from 'zod';
import { ReinsError } from '../../../shared/errors';
import { validate } from '../../../shared/intent';
import { CAPABILITY_EFFECTS, type Offer } from '../../../shared/surface/protocol';
import { covers } from '../../../shared/surface/scope';
import type { Context } from '../../core/gate/executor';
import { areAlike, type Binding, pageSessionIdOf } from './gateway/bindings';
import { notConnected, type PageLink } from './gateway/page-link';
import type { Pages } from './gateway/pages';

const capabilitySchema = z.looseObject({
  id: z.string(),
  description: z.string().optional(),
  effect: z.string().optional(),
  approval: z.string().nullish(),
  record: z.unknown().optional(),
  previews: z.unknown().optional(),
});
const descriptionSchema = z.looseObject({
  capabilities: z.array(capabilitySchema),
  context: z
    .looseObject({
      records: z.array(z.looseObject({ id: z.unknown(), label: z.unknown().optional() })).optional(),
      recordWindow: z.looseObject({ offset: z.unknown().optional() }).optional().catch(undefined),
    })
    .optional(),
});

export type Capability = z.output<typeof capabilitySchema>;
export type Description = z.output<typeof descriptionSchema>;

/** The page that an agent means. Of two tabs of one app, that is the one which is still open. */
export function pageFor(pages: Pages, { session }: Context, wanted: string | undefined): PairedPage {
  const paired = pages.bindings.of(session.agent.id);
  const named = paired.filter(
    ({ id, origin, title }) => wanted === undefined || [id, origin, title].includes(wanted),
  );
  const open = named.filter(pages.isConnected);
  const [only, another] = named.filter(
    (one) => open.includes(one) || !open.some((other) => areAlike(one, other)),
  );
  if (only && !another) return new PairedPage(pages, only);
  if (paired.length === 0) {
    throw new ReinsError(
      'PAGE_NOT_PAIRED',
      'No page is paired with this agent. Ask the user to pair it in Reins.',
    );
  }
  const choices = paired.map(
    (one) => `${one.id} (${one.title}, ${one.origin}, ${pages.isConnected(one) ? 'open' : 'not connected'})`,
  );
  throw new ReinsError('INVALID_PARAMS', `Set "page" to one of these ids: ${choices.join('; ')}`);
}

/** One of an agent's pages. */
export class PairedPage {
  constructor(
    private readonly pages: Pages,
    readonly binding: Binding,
  ) {}

  /** What every inspection of a page's action says. `entry` is the part of the scope that it relies on. */
  whereItActs(entry?: string) {
    return {
      scope: this.binding.origin,
      lapses: this.pages.bindings.lifetime(this.binding, entry),
      pool: 'pages',
    } as const;
  }

  get link(): PageLink {
    const link = this.pages.linkOf(this.binding);
    if (!link) throw notConnected();
    return link;
  }

  /** G6: only what the binding's scope covers, whatever the page lists. */
  async describe(input: Record<string, unknown> = {}): Promise<Description> {
    const response = await this.link.describe(input);
    if (!response.ok)
      throw new ReinsError('PAGE_ERROR', `The page says ${response.error.code}: ${response.error.message}`);
    const description = validate(descriptionSchema, response.result, "the page's description");
    return { ...description, capabilities: description.capabilities.filter(({ id }) => this.mayUseSome(id)) };
  }

  /** What the page says of each entry of the scope: now or, if it cannot be asked, when it was paired. */
  async offers(): Promise<Offer[]> {
    const now = await this.describe().catch(() => undefined);
    const offered = this.pages.pageSessions.find(pageSessionIdOf(this.binding) ?? '')?.offers;
    const known = [...(now?.capabilities ?? []), ...(offered ?? [])];
    return this.binding.scope.map((entry) => {
      const found = known.find(({ id }) => covers([id], entry) || (entry !== '*' && covers([entry], id)));
      const effect = CAPABILITY_EFFECTS.find((one) => one === found?.effect);
      return { id: entry, description: found?.description, effect };
    });
  }

  /** A folded `delete` is worth listing when the scope has `delete@` or `delete@t1`. */
  mayUseSome(id: string): boolean {
    const { scope } = this.binding;
    return covers(scope, id) || scope.some((entry) => covers([id], entry));
  }
}
