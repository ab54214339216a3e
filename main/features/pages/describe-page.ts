import type { Executor } from '../../core/gate/executor';
import type { Pages } from './gateway/pages';
import { type Capability, PairedPage } from './paired-page';

export const describePage =
  (pages: Pages): Executor<'surface/describe'> =>
  ({ page: wanted, ...window }, context) => {
    const page = new PairedPage(pages, context, wanted);
    const { title, origin, readsContent } = page.binding;
    return {
      ...page.whereItActs,
      summary: `look at ${title}`,
      parts: [{ action: 'surface/describe', kind: 'read', fields: { origin: [origin] } }],
      prepare: () => ({
        async run() {
          const { protocol, app, capabilities, tasks, context: content } = await page.describe(window);
          const listed = context.session.agent.guest ? capabilities.map(withOurPrompt) : capabilities;
          return {
            data: { protocol, app, capabilities: listed, ...(readsContent && { tasks, context: content }) },
          };
        },
      }),
    };
  };

/** To a guest this Reins is part of the page, so another Reins learns that it need not ask as well. */
function withOurPrompt(capability: Capability): Capability {
  return capability.effect === 'destructive'
    ? { ...capability, approval: capability.approval ?? 'always' }
    : capability;
}
