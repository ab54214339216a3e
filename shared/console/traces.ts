import { z } from 'zod';
import type { Trace, TraceContent } from '../trace';
import { id, takes } from './method';

export interface TracePage {
  /** Newest first. The first page starts with the traces that have not ended. */
  traces: Trace[];
  /** The `before` of the next page, if there is one. */
  next?: number;
}

export interface TraceDetail {
  trace: Trace;
  content: TraceContent;
}

export const traceMethods = {
  traces: takes({
    before: z.int().optional(),
    limit: z.int().min(1).max(500).default(100),
  }).gives<TracePage>(),
  trace: takes({ id }).gives<TraceDetail | null>(),
};
