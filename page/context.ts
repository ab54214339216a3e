import { Refusal } from './errors.js';
import { misfit, type Input } from './schema.js';
import type { PageOptions, PageRecord } from './types.js';

const DEFAULT_RECORDS = 8;
const MAX_RECORDS = 100;
const MAX_IDS = 200;
const MAX_FEEDBACK = 20;
/** Gateways close a socket at 512 KiB. The rest is room for the envelope. */
const MAX_BYTES = 500_000;

const QUERY = {
  type: 'object',
  properties: {
    record: { type: ['string', 'array'], items: { type: 'string' }, minItems: 1, maxItems: 20 },
    offset: { type: 'integer', minimum: 0 },
    limit: { type: 'integer', minimum: 1 },
    capabilities: { enum: ['full', 'changed'] },
  },
  additionalProperties: false,
} as const;

export const fits = (value: unknown) => new Blob([JSON.stringify(value)]).size <= MAX_BYTES;

function checkQuery(query: unknown): asserts query is Input<typeof QUERY> {
  const problem = misfit(query, QUERY);
  if (problem) throw new Refusal('INVALID_REQUEST', problem);
}

/** Adds what the page shows to a description: a window of records, which shrinks until the message fits. */
export function withContext(head: object, options: PageOptions, all: PageRecord[], query: unknown) {
  checkQuery(query);
  const { record, offset = 0 } = query;
  if (record !== undefined && (query.offset ?? query.limit) !== undefined)
    throw new Refusal('INVALID_REQUEST', 'Ask for records by id or by offset and limit, not both.');
  const wanted = record === undefined ? undefined : [record].flat();
  const chosen = wanted ? all.filter(({ id }) => wanted.includes(id)) : all;
  const feedback = options.feedback?.() ?? [];
  const context = {
    // The query and the fragment are left out, since they often hold secrets.
    page: { path: location.pathname, title: document.title },
    regions: [],
    recordIds: all.slice(0, MAX_IDS).map(({ id }) => id),
    recordIdsTotal: all.length,
    recordsTotal: all.length,
    state: options.state?.() ?? {},
    feedback: feedback.slice(0, MAX_FEEDBACK).map((item, at) => ({ id: `f${at + 1}`, ...item })),
    feedbackTotal: feedback.length,
    unavailable: [],
    unavailableTotal: 0,
  };

  const asked = wanted?.length ?? Math.min(query.limit ?? DEFAULT_RECORDS, MAX_RECORDS);
  for (let limit = asked; limit > 0; limit >>= 1) {
    const records = chosen
      .slice(offset, offset + limit)
      .map(({ id, label, fields = {} }) => ({ id, label, fields }));
    const end = offset + records.length;
    const total = chosen.length;
    const recordWindow = {
      offset,
      limit,
      returned: records.length,
      total,
      next: end < total ? end : undefined,
    };
    const result = { ...head, context: { ...context, records, recordWindow } };
    if (fits(result)) return result;
  }
  throw new Refusal('INTERNAL_ERROR', 'The state of this page, or one of its records, is too large to send.');
}
