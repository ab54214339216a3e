import type { Params } from '../../../shared/actions';
import type { Executor } from '../../core/gate/executor';
import type { Pages } from './gateway/pages';
import { bareCapability } from './hidden-content';
import { type Capability, type Description, pageFor } from './paired-page';

export const describePage =
  (pages: Pages): Executor<'surface/describe'> =>
  ({ page: wanted, ...window }, context) => {
    const page = pageFor(pages, context, wanted);
    const { title, origin, scope, readsContent } = page.binding;
    return {
      ...page.whereItActs(),
      summary: `look at ${title}`,
      parts: [{ action: 'surface/describe', kind: 'read', fields: { origin: [origin] } }],
      prepare: () => ({
        async run() {
          const description = await page.describe(window);
          const { protocol, app, tasks, context: content } = description;
          const { guest } = context.session.agent;
          const capabilities = guest ? description.capabilities.map(withOurPrompt) : description.capabilities;
          const shown = readsContent
            ? { app, capabilities, tasks, context: content }
            : { capabilities: capabilities.map(bareCapability) };
          let warning: string | undefined;
          if (capabilities.length === 0 && scope.includes('*')) warning = NO_WILDCARD;
          else if (readsContent && ignores(description, window)) warning = NO_PAGING;
          return { data: { protocol, warning, ...shown } };
        },
      }),
    };
  };

/** How many records a page sends when it is not told. */
const PLING_RECORDS = 8;
const NO_WILDCARD =
  'The scope is "*", which a Pling page does not understand, so it lists nothing. Pair the page again, with a scope that names the capabilities.';
const NO_PAGING =
  "The page or its gateway ignored record, offset and limit, as Pling's gateway does. These are its first records, and asking again gives no others.";

function ignores({ context }: Description, { record, offset = 0, limit }: Params<'surface/describe'>) {
  const { records = [], recordWindow } = context ?? {};
  if (record !== undefined) return records.some(({ id }) => id !== record);
  const used = recordWindow?.limit;
  return (
    offset !== (recordWindow?.offset ?? 0) ||
    (limit !== undefined && (records.length > limit || (used === PLING_RECORDS && limit !== used)))
  );
}

/** To a guest this Reins is part of the page, so another Reins learns that it need not ask as well. */
function withOurPrompt(capability: Capability): Capability {
  return capability.effect === 'destructive' ? { ...capability, approval: 'always' } : capability;
}
