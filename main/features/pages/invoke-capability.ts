import { z } from 'zod';
import { ReinsError } from '../../../shared/errors';
import { formatBytes, KiB } from '../../../shared/limits';
import type { Part } from '../../../shared/part';
import type { Block } from '../../../shared/preview';
import { PAGE_ACTION_CAPABILITIES } from '../../../shared/surface/protocol';
import type { Context, Executor, Inspection, Outcome } from '../../core/gate/executor';
import { escapePattern } from '../../core/policy/patterns';
import { previewFrom, previewOf } from './call-preview';
import { asSent, assertInScope, namesOf, resolve, type Resolved } from './capabilities';
import { failureIn, type PageResponse } from './gateway/page-link';
import type { Pages } from './gateway/pages';
import { bareResponse } from './hidden-content';
import { PagePrompt, type PromptNeeds } from './page-prompt';
import { pageFor } from './paired-page';

/** Half of what a page may send, since its prompt echoes the input. */
const MOST_INPUT_BYTES = 256 * KiB;

type PageAction = keyof typeof PAGE_ACTION_CAPABILITIES;
interface Call {
  page?: string;
  capability: string;
  input?: Record<string, unknown>;
}

export const invokeCapability =
  (pages: Pages, needs: PromptNeeds): Executor<'surface/invoke'> =>
  (call, context) =>
    inspectCall(pages, needs, context, 'surface/invoke', call);

/** `dom` and `storage` are capabilities that a page has only if it opted in. */
export const pageAction =
  (pages: Pages, needs: PromptNeeds, action: PageAction) =>
  ({ page, ...input }: { page?: string }, context: Context) =>
    inspectCall(pages, needs, context, action, { page, capability: PAGE_ACTION_CAPABILITIES[action], input });

async function inspectCall(
  pages: Pages,
  needs: PromptNeeds,
  context: Context,
  action: string,
  { input = {}, ...call }: Call,
): Promise<Inspection> {
  if (Buffer.byteLength(JSON.stringify(input)) > MOST_INPUT_BYTES) {
    throw new ReinsError(
      'LIMIT_EXCEEDED',
      `A capability's input is limited to ${formatBytes(MOST_INPUT_BYTES)}.`,
    );
  }
  const page = pageFor(pages, context, call.page);
  const entry = assertInScope(page, call.capability, input);
  const resolved = await resolve(page, call.capability, input);
  const { capability, family, record } = resolved;
  const { effect } = capability;
  if (effect !== 'read' && effect !== 'write' && effect !== 'destructive') {
    throw new ReinsError(
      'POLICY_DENIED',
      `The page does not say what effect "${capability.id}" has, so it cannot be used.`,
    );
  }

  const { id: bindingId, title, origin, readsContent } = page.binding;
  const asks = capability.approval === 'ask' || capability.approval === 'always';
  // The agent is told the summary while it waits.
  const label = (readsContent ? record?.label : undefined) ?? record?.id;
  const plainDeed = `use ${family}${label === undefined ? '' : ` on “${label}”`}`;
  const { shown, refusal } = await previewFrom(page, resolved);
  const deed = (readsContent ? shown?.deed : undefined) ?? plainDeed;
  return {
    ...page.whereItActs(entry),
    summary: `${deed} in ${title}`,
    parts: partsOf(action, origin, resolved),
    effect,
    // A page may remember a yes to what it merely asks about, and then nobody would be asked.
    confirmsItself: capability.approval === 'always',
    // A page runs one at a time. Queued there, a call could start long after Reins had given up on it.
    queue: `page ${bindingId}`,
    prepare: () => {
      if (refusal) throw refusal;
      return {
        preview: () => previewOf(origin, page.binding.userId, resolved, shown),
        basis: { state: JSON.stringify([bindingId, effect, record, shown?.state]) },
        async run(run) {
          const { traceId: id, signal } = run;
          const prompt = new PagePrompt(needs, run, page.binding);
          const onPrompt = (expiresAt?: number) => prompt.opened(expiresAt);
          const response = await page.link
            .invoke({ id, ...asSent(page, resolved), state: shown?.state, asks, signal, onPrompt })
            .catch((error: unknown) => {
              prompt.unanswered(deed, asks, error);
              throw error;
            });
          const lapsed = prompt.answered(response);
          if (signal.aborted && !response.ok && response.error.code === 'CANCELLED') throw signal.reason;
          const outcome = outcomeOf(action, readsContent ? response : bareResponse(response, capability));
          return { ...outcome, error: lapsed ?? outcome.error };
        },
      };
    },
  };
}

function partsOf(action: string, origin: string, { capability, family, record, input }: Resolved): Part[] {
  const names = [...new Set([family, capability.id, ...namesOf(family, { record: record?.id })])];
  const fields: Part['fields'] = { origin: [origin], capability: names };
  for (const name of ['selector', 'property', 'key'])
    if (typeof input[name] === 'string') fields[name] = [input[name]];
  const kind = capability.effect === 'read' ? 'read' : 'other';
  const alwaysAsk =
    capability.effect === 'destructive'
      ? [{ reason: 'The page grades this as destructive, or not at all, so it always asks.' }]
      : undefined;

  const suggest = {
    origin,
    ...(action === 'surface/invoke' && { capability: escapePattern('capability', family) }),
  };

  // A `dom` or `storage` call has two spellings, and a rule against either holds for both.
  const own = Object.entries(PAGE_ACTION_CAPABILITIES).find(([, id]) => id === capability.id)?.[0];
  const other = action === own ? 'surface/invoke' : own;
  return [
    { action, kind, fields, alwaysAsk, suggest },
    ...(other ? [{ action: other, kind, fields, implied: true } as const] : []),
  ];
}

function outcomeOf(action: string, response: PageResponse): Outcome {
  const output: Block[] = [
    { kind: 'code', label: "The page's answer", text: JSON.stringify(response, null, 2) },
  ];
  const error = failureIn(response);
  if (error || action === 'surface/invoke') return { data: { response }, output, error };
  return { data: pageDataSchema.safeParse(response.result).data?.result.data, output };
}

const pageDataSchema = z.object({
  result: z.object({
    data: z.object({
      text: z.string().optional(),
      value: z.string().nullish(),
      next_offset: z.number().optional(),
    }),
  }),
});
