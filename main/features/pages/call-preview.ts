import { z } from 'zod';
import { validate } from '../../../shared/intent';
import type { Block } from '../../../shared/preview';
import type { CallPreview } from '../../../shared/surface/protocol';
import type { Resolved } from './capabilities';
import { failureIn } from './gateway/page-link';
import { bareResponse } from './hidden-content';
import type { PairedPage } from './paired-page';

const callPreviewSchema = z.object({
  deed: z.string(),
  facts: z.array(z.tuple([z.string(), z.string()])),
  state: z.string(),
});

/** A refusal is handed back, since only a call that the rules let through may learn of it. */
export async function previewFrom(page: PairedPage, { capability, input }: Resolved) {
  const response = capability.previews === true ? await page.link.preview?.(capability.id, input) : undefined;
  if (!response) return {};
  const refusal = failureIn(page.binding.readsContent ? response : bareResponse(response, capability));
  if (refusal || !response.ok) return { refusal };
  return { shown: validate(callPreviewSchema, response.result.preview, "the page's preview") };
}

export function previewOf(
  origin: string,
  user: string | undefined,
  { capability, record, input }: Resolved,
  shown?: CallPreview,
): Block[] {
  if (shown) {
    const { value, ...rest } = input;
    const filled: Block[] =
      typeof value === 'string' ? [{ kind: 'code', label: 'New value', text: value }] : [];
    return [{ kind: 'facts', rows: shown.facts }, ...filled, inputBlock(filled.length > 0 ? rest : input)];
  }
  const rows: [string, string][] = [
    ['Page', origin],
    ['Signed in as', user ?? 'unverified'],
    ['Capability', `${capability.id} (${capability.effect})`],
  ];
  if (capability.description) rows.push(['The page describes it as', capability.description]);
  if (record)
    rows.push([
      'Record',
      record.label === undefined
        ? `${record.id}, which the page does not list`
        : `${record.label} (${record.id})`,
    ]);
  return [{ kind: 'facts', rows }, inputBlock(input)];
}

const inputBlock = (input: object): Block => ({
  kind: 'code',
  label: 'Input',
  text: JSON.stringify(input, null, 2),
});
