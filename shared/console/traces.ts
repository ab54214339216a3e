import { z } from 'zod';
import type { ControlEvent, Gap, Verification } from '../audit';
import type { Trace, TraceContent } from '../trace';
import { EXPORT_FORMATS, type Facet, traceFilterSchema } from '../trace-filter';
import { id, takes } from './method';

export interface TracePage {
  /** Latest to end first. The first page starts with the traces that have not ended. */
  traces: Trace[];
  /** The `before` of the next page, if there is one. */
  next?: number;
}

export interface TraceDetail {
  trace: Trace;
  content: TraceContent;
}

export interface TraceFamily extends TraceDetail {
  parent?: Trace;
  /** Oldest first; at most 1,000. */
  children: Trace[];
}

export interface EventPage {
  events: (ControlEvent & { seq: number; at: string })[];
  next?: number;
}

export interface Overview {
  /** How long a period lasts, but for a change of the clocks: an hour, or some days. */
  step: number;
  /** Hours or days of the time zone, cut to the filter's time, oldest first. Their traces add up to the table's. */
  periods: { from: number; to: number; traces: number; refusals: number; asked: number; waitedMs: number }[];
  /** Of actions that ran, less any wait for a person. Percentiles are accurate to 10%. */
  authorities: { authority: string; traces: number; p50Ms: number; p95Ms: number }[];
  gaps: Gap[];
}

export interface ChainState {
  records: number;
  fingerprint: string;
  storeBytes: number;
  /** Set while a verification runs: 0 to 1. */
  progress?: number;
  /** The last verification of this run, or what was found wrong without one. */
  verification?: Verification & { at: number };
}

const exportChoice = {
  format: z.enum(EXPORT_FORMATS),
  filter: traceFilterSchema,
  /** Diffs, output, and what an intent writes or sends. */
  content: z.boolean(),
};
export type ExportChoice = z.output<z.ZodObject<typeof exportChoice>>;

export interface ExportJob extends ExportChoice {
  id: string;
  state: 'running' | 'done' | 'failed' | 'cancelled';
  /** 0 to 1. */
  progress: number;
  /** When it is done: how many traces it holds. */
  traces?: number;
  /** When it is done: where it is on the desktop, or a link that works once in a browser. */
  file?: string;
  downloadUrl?: string;
  error?: string;
}

export interface OpenBundle {
  id: string;
  file: string;
  /** With the gaps that its manifest states. */
  verification: Verification & { gaps?: Gap[] };
}

/** With the id of an open bundle, a question is put to that instead of this Reins' own trail. */
const source = { bundle: id.optional() };
const paging = { before: z.int().optional(), limit: z.int().min(1).max(500).default(100) };
const period = traceFilterSchema.pick({ from: true, to: true }).shape;
const filter = traceFilterSchema.default({});
const zone = z.string().max(100).refine(isTimeZone, 'is not a time zone, such as Asia/Kolkata');

function isTimeZone(timeZone: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat('en', { timeZone }));
  } catch {
    return false;
  }
}

export const traceMethods = {
  traces: takes({ ...source, ...paging, filter })
    .gives<TracePage>()
    .refreshedBy('traces'),
  /** How many rows `traces` gives in all. */
  traceCount: takes({ ...source, filter })
    .gives<number>()
    .refreshedBy('traces'),
  trace: takes({ ...source, id })
    .gives<TraceFamily | null>()
    .refreshedBy('traces'),
  /** The values that each filter can take. */
  traceFacets: takes(source).gives<Record<Facet, string[]>>().refreshedBy('traces'),
  /** Everything that is not an action: admissions, rule changes, starts and stops. Newest first. */
  auditEvents: takes({ ...source, ...paging, ...period })
    .gives<EventPage>()
    .refreshedBy('traces'),
  /** With no `zone`, the days are those of the machine that Reins runs on. */
  overview: takes({ ...source, filter, zone: zone.optional() })
    .gives<Overview>()
    .refreshedBy('traces'),

  /** Erases what a trace, and those that it started, say of their actions. It is recorded, and the chain still verifies. */
  eraseTrace: takes({ id }).gives(),

  chainState: takes({}).gives<ChainState>().refreshedBy('audit'),
  /** Returns once it has ended. */
  verifyChain: takes({}).gives(),
  exportJob: takes({}).gives<ExportJob | null>().refreshedBy('audit'),
  /** One at a time. It gives the job's id. The desktop first asks where to save, and gives null if that is cancelled. */
  startExport: takes(exportChoice).gives<string | null>(),
  cancelExport: takes({}).gives(),
  /** With no `file`, the desktop asks for one, and gives null if that is cancelled. One that does not verify is refused. */
  openBundle: takes({ file: z.string().trim().min(1).max(4096).optional() }).gives<OpenBundle | null>(),
  closeBundle: takes({ id }).gives(),
};
