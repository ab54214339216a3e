import { z } from 'zod';
import type { ControlEvent, Gap, Verification } from '../audit';
import { TEAM_ROLES } from '../team/roster';
import type { TraceContent } from '../trace';
import { EXPORT_FORMATS, type Facet, type TeamFacet, traceFilterSchema } from '../trace-filter';
import type { ListedTrace, Source } from '../trace-key';
import { id, takes } from './method';

export interface TracePage {
  /** Latest to end first. The first page starts with the traces that have not ended. A hub lists all by their arrival. */
  traces: ListedTrace[];
  /** The `before` of the next page, if there is one. */
  next?: number;
}

export interface TraceDetail {
  trace: ListedTrace;
  content: TraceContent;
}

export interface TraceFamily extends TraceDetail {
  parent?: ListedTrace;
  /** Oldest first; at most 1,000. */
  children: ListedTrace[];
  /** A hub has found that the passkey signatures in it do not bear out what it says was decided there. */
  unproven?: boolean;
}

export interface EventPage {
  events: (ControlEvent & { seq: number; at: string; source?: Source })[];
  next?: number;
}

export interface Overview {
  /** How long a period lasts, but for a change of the clocks: an hour, or some days. */
  step: number;
  /** Hours or days of the time zone, cut to the filter's time, oldest first. Their traces add up to the table's. */
  periods: { from: number; to: number; traces: number; refusals: number; asked: number; waitedMs: number }[];
  /** Of actions that ran, less any wait for a person. Percentiles are accurate to 10%. */
  authorities: { authority: string; traces: number; p50Ms: number; p95Ms: number }[];
  /** A hub gives them for one device at a time. */
  gaps?: Gap[];
}

export interface TraceFacets extends Record<Facet, string[]> {
  team?: Record<TeamFacet, { value: string; label: string }[]>;
}

/** A hub counts no further than one more than this, since its screens ask again with every record that arrives. */
export const MOST_COUNTED_ON_HUB = 10_000;

export interface ChainState {
  records: number;
  fingerprint: string;
  storeBytes: number;
  /** On a hub, whose key the fingerprint is then of. */
  team?: { id: string; devices: number };
  /** Set while a verification runs: 0 to 1. */
  progress?: number;
  /** The last verification of this run, or what was found wrong without one. */
  verification?: Verification & { at: number };
}

export const exportChoice = {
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
  /** When it is done: how many traces it holds. A hub writes the file only as it is downloaded, and does not know. */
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
const eventFilter = traceFilterSchema.pick({ from: true, to: true, person: true, device: true }).shape;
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
    .refreshedBy('traces')
    .openTo(...TEAM_ROLES),
  /** How many rows `traces` gives in all. */
  traceCount: takes({ ...source, filter })
    .gives<number>()
    .refreshedBy('traces')
    .openTo(...TEAM_ROLES),
  trace: takes({ ...source, id })
    .gives<TraceFamily | null>()
    .refreshedBy('traces')
    .openTo(...TEAM_ROLES),
  /** The values that each filter can take. */
  traceFacets: takes(source)
    .gives<TraceFacets>()
    .refreshedBy('traces')
    .openTo(...TEAM_ROLES),
  /** Everything that is not an action: admissions, rule changes, starts and stops. Newest first. */
  auditEvents: takes({ ...source, ...paging, ...eventFilter })
    .gives<EventPage>()
    .refreshedBy('traces')
    .openTo(...TEAM_ROLES),
  /** With no `zone`, the days are those of the machine that Reins runs on. */
  overview: takes({ ...source, filter, zone: zone.optional() })
    .gives<Overview>()
    .refreshedBy('traces')
    .openTo(...TEAM_ROLES),

  /** Erases what a trace, and those that it started, say of their actions. It is recorded, and the chain still verifies. */
  eraseTrace: takes({ id }).gives(),

  chainState: takes({}).gives<ChainState>().refreshedBy('audit').openTo('admin', 'auditor'),
  /** Returns once it has ended. */
  verifyChain: takes({}).gives(),
  exportJob: takes({}).gives<ExportJob | null>().refreshedBy('audit').openTo('admin', 'auditor'),
  /** One at a time. It gives the job's id. The desktop first asks where to save, and gives null if that is cancelled. */
  startExport: takes(exportChoice).gives<string | null>().openTo('admin', 'auditor'),
  cancelExport: takes({}).gives(),
  /** With no `file`, the desktop asks for one, and gives null if that is cancelled. One that does not verify is refused. */
  openBundle: takes({ file: z.string().trim().min(1).max(4096).optional() }).gives<OpenBundle | null>(),
  closeBundle: takes({ id }).gives(),
};
