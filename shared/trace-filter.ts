import { z } from 'zod';
import { TRACE_STATUSES, VERDICTS } from './trace';

/** An empty value is no condition. */
const name = z
  .string()
  .max(4096)
  .transform((value) => value || undefined)
  .optional();
/** Within the years that have four digits. */
const time = z.number().min(-62_200e9).max(253_500e9).optional();

/** All conditions must hold. Times are Unix milliseconds: from `from`, and before `to`. */
export const traceFilterSchema = z.strictObject({
  from: time,
  to: time,
  agent: name,
  /** A session's id. */
  session: name,
  /** A page's origin, or a workspace's root, which also finds the work in its worktrees and on origins. */
  scope: name,
  authority: name,
  verdict: z.enum(VERDICTS).optional(),
  status: z.enum(TRACE_STATUSES).optional(),
  reviewer: name,
  /** Only a hub knows these three. A person and a device are given by their ids. */
  person: name,
  device: name,
  repository: name,
  /** Every word must occur somewhere, in any letter case. A path may be absolute. An id finds its traces. */
  text: z.string().trim().max(200).optional(),
});

export type TraceFilter = z.output<typeof traceFilterSchema>;

export type EventFilter = Pick<TraceFilter, 'from' | 'to' | 'person' | 'device'>;

export type Period = Pick<TraceFilter, 'from' | 'to'>;

/** The conditions that a filter sets, in a fixed order. */
export function conditionsOf(filter: TraceFilter): (keyof TraceFilter)[] {
  return traceFilterSchema.keyof().options.filter((key) => (filter[key] ?? '') !== '');
}

/** A filter that says no more than when, and whose, also means the other events, such as rule changes. */
export const includesEvents = (filter: TraceFilter) =>
  conditionsOf(filter).every((key) => ['from', 'to', 'person', 'device'].includes(key));

/** The conditions that pick one value from a short list. */
export const FACETS = ['agent', 'scope', 'authority', 'verdict', 'status', 'reviewer'] as const;
export type Facet = (typeof FACETS)[number];

export const TEAM_FACETS = ['person', 'device', 'repository'] as const;
export type TeamFacet = (typeof TEAM_FACETS)[number];

export const EXPORT_FORMATS = ['jsonl', 'csv', 'html', 'bundle'] as const;
export type ExportFormat = (typeof EXPORT_FORMATS)[number];

export const exportName = (format: ExportFormat, createdAt: string) =>
  `reins-${createdAt.slice(0, 10)}.${format === 'bundle' ? 'bundle.jsonl' : format}`;

/** Where a date, written as 2026-03-24, begins and ends on this machine. A day may last 23 or 25 hours. */
export function localDay(date: string): Required<Period> {
  const noon = Date.parse(`${date}T12:00`);
  return { from: new Date(noon).setHours(0, 0, 0, 0), to: new Date(noon).setHours(24, 0, 0, 0) };
}
