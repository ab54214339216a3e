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
  /** Whole hours or days, oldest first, with none left out. */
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

export interface ExportJob {
  format: (typeof EXPORT_FORMATS)[number];
  state: 'running' | 'done' | 'failed' | 'cancelled';
  /** 0 to 1. */
  progress: number;
  /** When it is done: where it is on the desktop, or a link that works once in a browser. */
  file?: string;
  downloadUrl?: string;
  error?: string;
}

export interface OpenBundle {
  file: string;
  verification: Verification;
}

/** With `bundle: true`, a question is put to the open bundle instead of this Reins' own trail. */
const source = { bundle: z.boolean().default(false) };
const paging = { before: z.int().optional(), limit: z.int().min(1).max(500).default(100) };
const period = { from: z.number().optional(), to: z.number().optional() };

export const traceMethods = {
  traces: takes({ ...source, ...paging, filter: traceFilterSchema.default({}) })
    .gives<TracePage>()
    .refreshedBy('traces')
    .openTo('reviewer', 'auditor'),
  trace: takes({ ...source, id })
    .gives<TraceFamily | null>()
    .refreshedBy('traces')
    .openTo('reviewer', 'auditor'),
  /** The values that each filter can take. */
  traceFacets: takes(source)
    .gives<Record<Facet, string[]>>()
    .refreshedBy('traces')
    .openTo('reviewer', 'auditor'),
  /** Everything that is not an action: admissions, rule changes, starts and stops. Newest first. */
  auditEvents: takes({ ...source, ...paging, ...period })
    .gives<EventPage>()
    .refreshedBy('traces')
    .openTo('auditor'),
  overview: takes({ ...source, ...period })
    .gives<Overview>()
    .refreshedBy('traces')
    .openTo('auditor'),

  chainState: takes({}).gives<ChainState>().refreshedBy('audit').openTo('auditor'),
  /** Returns once it has ended. */
  verifyChain: takes({}).gives().openTo('auditor'),
  exportJob: takes({}).gives<ExportJob | null>().refreshedBy('audit').openTo('auditor'),
  /** One at a time. On the desktop it first asks where to save, and does nothing if that is cancelled. */
  startExport: takes({
    format: z.enum(EXPORT_FORMATS),
    filter: traceFilterSchema,
    content: z.boolean(),
  })
    .gives()
    .openTo('auditor'),
  cancelExport: takes({}).gives().openTo('auditor'),
  /** With no `file`, the desktop asks for one, and gives null if that is cancelled. One that does not verify is refused. */
  openBundle: takes({ file: z.string().trim().min(1).max(4096).optional() }).gives<OpenBundle | null>(),
  closeBundle: takes({}).gives(),
};
