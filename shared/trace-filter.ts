import { z } from 'zod';
import { TRACE_STATUSES, VERDICTS } from './trace';

const name = z.string().max(4096).optional();

/** All conditions must hold. Times are Unix milliseconds: from `from`, and before `to`. */
export const traceFilterSchema = z.strictObject({
  from: z.number().optional(),
  to: z.number().optional(),
  agent: name,
  /** A session's id. */
  session: name,
  /** A page's origin, or a workspace's root, which also finds the work in its worktrees and on origins. */
  scope: name,
  authority: name,
  verdict: z.enum(VERDICTS).optional(),
  status: z.enum(TRACE_STATUSES).optional(),
  reviewer: name,
  /** Every word must occur somewhere, in any letter case. An id finds its trace. */
  text: z.string().trim().max(200).optional(),
});

export type TraceFilter = z.output<typeof traceFilterSchema>;

/** The conditions that pick one value from a short list. */
export const FACETS = ['agent', 'scope', 'authority', 'verdict', 'status', 'reviewer'] as const;
export type Facet = (typeof FACETS)[number];

export const EXPORT_FORMATS = ['jsonl', 'csv', 'html', 'bundle'] as const;
export type ExportFormat = (typeof EXPORT_FORMATS)[number];
