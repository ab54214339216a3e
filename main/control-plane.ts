import { toReinsError } from '../shared/errors';
import { type Console, createConsole } from './core/console/console';
import { tidyAfterCrash } from './features/history/editor';
import { type Auditing, startAuditing } from './features/audit/feature';
import { openDoors } from './wiring/entries';
import { borrowHome, openHome } from './wiring/home';
import type { Defer, Options } from './wiring/options';
import { openRecords, type Records } from './wiring/records';
import { buildRoad, type Road } from './wiring/road';

export type Parts = Records & Auditing & Road & Awaited<ReturnType<typeof openDoors>>;
export type ControlPlane = Parts & { console: Console; close(): Promise<void> };

/** Builds all of Reins but its window. One `close` leaves no timer, socket or child behind. */
export function startControlPlane(options: Options): Promise<ControlPlane> {
  return withDisposal(async (defer) => {
    const records = await openRecords(options, await openHome(options, defer), defer);
    const interrupted = records.trail.openTraces().map(({ trace }) => trace.id);
    const auditing = await startAuditing(records, defer);
    const road = buildRoad(options, records, defer);
    tidyAfterCrash(road.undo, interrupted);
    const parts = {
      ...records,
      ...auditing,
      ...road,
      ...(await openDoors(options, { ...records, ...road }, defer)),
    };
    road.undo.trimIfDue();
    return { ...parts, console: createConsole(parts) };
  });
}

/** The same road with no way in and nothing written, for trying verdicts and reading the set-up. */
export function startDryRun(options: Options): Promise<Records & Road & { close(): Promise<void> }> {
  return withDisposal(async (defer) => {
    const records = await openRecords(options, borrowHome(options, defer), defer);
    return { ...records, ...buildRoad(options, records, defer) };
  });
}

async function withDisposal<T>(build: (defer: Defer) => Promise<T>): Promise<T & { close(): Promise<void> }> {
  const disposers: (() => unknown)[] = [];
  let closing: Promise<void> | undefined;
  const close = () => (closing ??= disposeAll(disposers));
  try {
    return { ...(await build((dispose) => disposers.push(dispose))), close };
  } catch (error) {
    await close().catch(() => {});
    throw toReinsError(error);
  }
}

async function disposeAll(disposers: (() => unknown)[]): Promise<void> {
  const failures: unknown[] = [];
  for (const dispose of disposers.reverse()) {
    try {
      await dispose();
    } catch (error) {
      failures.push(error);
    }
  }
  if (failures.length > 0) throw failures[0];
}
