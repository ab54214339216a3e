import { z } from 'zod';
import { ReinsError } from '../../../shared/errors';
import { validate } from '../../../shared/intent';
import { covers } from '../../../shared/surface/scope';
import type { Context } from '../../core/gate/executor';
import type { Binding } from './gateway/bindings';
import { notConnected, type PageLink } from './gateway/page-link';
import type { Pages } from './gateway/pages';

const capabilitySchema = z.looseObject({
  id: z.string(),
  description: z.string().optional(),
  effect: z.string().optional(),
  approval: z.string().nullish(),
  record: z.unknown().optional(),
});
const descriptionSchema = z.looseObject({
  capabilities: z.array(capabilitySchema),
  context: z
    .looseObject({
      records: z.array(z.looseObject({ id: z.unknown(), label: z.unknown().optional() })).optional(),
    })
    .optional(),
});

export type Capability = z.output<typeof capabilitySchema>;
export type Description = z.output<typeof descriptionSchema>;

/** One of an agent's pages. */
export class PairedPage {
  readonly binding: Binding;

  constructor(
    private readonly pages: Pages,
    { session }: Context,
    wanted: string | undefined,
  ) {
    const paired = pages.bindings.of(session.agent.id);
    const [only, another] = paired.filter(
      ({ id, origin, title }) => wanted === undefined || [id, origin, title].includes(wanted),
    );
    if (only && !another) {
      this.binding = only;
      return;
    }
    const choices = paired.map(({ id, origin, title }) => `${id} (${title}, ${origin})`).join('; ');
    throw paired.length === 0
      ? new ReinsError(
          'PAGE_NOT_PAIRED',
          "No page is paired with this agent. Ask the user to enter the page's code in Reins.",
        )
      : new ReinsError('INVALID_PARAMS', `Set "page" to one of these ids: ${choices}`);
  }

  /** What every inspection of a page's action says. */
  get whereItActs() {
    return {
      scope: this.binding.origin,
      lapses: this.pages.bindings.lifetime(this.binding),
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

  /** A folded `delete` is worth listing when the scope has `delete@` or `delete@t1`. */
  mayUseSome(id: string): boolean {
    const { scope } = this.binding;
    return covers(scope, id) || scope.some((entry) => covers([id], entry));
  }
}
