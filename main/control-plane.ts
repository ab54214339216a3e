import { VERSION } from '../shared/version';
import { withDisposal } from './base/disposal';
import { Console, type Principal } from './core/console/console';
import { Features } from './core/features';
import { addFeatures } from './features';
import { startAudit } from './features/audit/feature';
import { startTelemetry } from './features/telemetry/feature';
import { buildCore } from './wiring/core';
import { openEntries } from './wiring/entries';
import { borrowHome, openHome } from './wiring/home';
import type { Options } from './wiring/options';
import { openRecords } from './wiring/records';

export type ControlPlane = Awaited<ReturnType<typeof startControlPlane>>;

/** Builds all of Reins but its window. One `close` leaves no timer, socket or child behind. */
export function startControlPlane(options: Options) {
  return withDisposal(async (defer) => {
    const records = await openRecords(options, await openHome(options, defer), defer);
    const { log, changes, preferences, host } = records;
    log.write('info', `Reins ${VERSION} is starting on Node ${process.version}.`);
    defer(() => log.write('info', 'Reins has stopped.'));

    // These two start before anything is recorded, and close last: telemetry after the closing checkpoint, to send it.
    const features = new Features(defer);
    features.add(startTelemetry(records));
    const { exports } = features.add(await startAudit(records));

    const core = buildCore(options, records, features, defer);
    const added = addFeatures(features, core, { ...options, approvals: core.approvals });
    await openEntries(options, core, added, defer);
    // The demo's agent is revoked first, so that its session is not kept for the next run.
    defer(() => added.demo.close());

    const owner = (): Principal => ({ person: preferences.person(host.channel), role: 'owner' });
    return {
      ...core,
      demo: added.demo,
      exports,
      owner,
      console: new Console(features.methods, changes, log),
    };
  });
}

/** The same core and features with no way in and nothing written, for trying verdicts and reading the set-up. */
export function startDryRun(options: Options) {
  return withDisposal(async (defer) => {
    const features = new Features(defer);
    const core = buildCore(
      options,
      await openRecords(options, borrowHome(options, defer), defer),
      features,
      defer,
    );
    return {
      ...core,
      ...addFeatures(features, core, { ...options, approvals: core.approvals }),
    };
  });
}
