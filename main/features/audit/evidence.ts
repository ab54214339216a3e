import type { ChainFault, Verification } from '../../../shared/audit';
import type { Clock } from '../../../shared/clock';
import type { ChainState } from '../../../shared/console/traces';
import { messageOf } from '../../../shared/errors';
import { DAY, HOUR, MiB } from '../../../shared/limits';
import type { Settings } from '../../../shared/settings';
import type { Thread } from '../../base/threads';
import type { Trail } from '../../core/trail/trail';
import type { AuditWork } from '../../storage/audit-worker';
import { prunedMarker, readAnchor } from '../../storage/chain/anchor';
import { storeBytes } from '../../storage/chain/pruning';
import { lastSeq } from '../../storage/chain/records';
import { fingerprintOf } from '../../storage/chain/signer';
import { faultBehind, type Trust } from '../../storage/chain/verify-store';
import type { Db } from '../../storage/database';
import type { Keys } from '../../storage/keys';
import { SessionStore } from '../../storage/session-store';
import type { Checkpoints } from './checkpoints';

interface Services {
  db: Db;
  trail: Trail;
  keys: Keys;
  checkpoints: Checkpoints;
  clock: Clock;
  /** Long work has its own thread, so that queries do not wait behind it. */
  thread: Thread<AuditWork>;
  settings: () => Settings;
  isPaused: () => boolean;
  alert: (id: string, message: string | undefined) => void;
  onChange: () => void;
}

/** Verifies the running app's chain, and prunes it. One thing at a time. */
export class Evidence {
  private verification?: ChainState['verification'];
  private progress?: number;
  private queue: Promise<unknown> = Promise.resolve();
  private prunedAt = -Infinity;

  constructor(private readonly services: Services) {}

  state(): ChainState {
    const { db, checkpoints, clock } = this.services;
    const { fault, signer } = checkpoints;
    const records = lastSeq(db) - (prunedMarker(db).get()?.seq ?? 0);
    const verification =
      fault && this.verification?.ok !== false
        ? { ok: false, records: 0, fault, at: clock.now() }
        : this.verification;
    return {
      records,
      fingerprint: fingerprintOf(signer.publicKey),
      storeBytes: storeBytes(db),
      progress: this.progress,
      verification,
    };
  }

  verify(): Promise<Verification> {
    const { thread, clock } = this.services;
    return this.alone(async (trust) => {
      thread.onProgress = (share) => this.report(share);
      this.report(0);
      try {
        const verification = await thread.use((work) => work.verify(trust));
        this.verification = { ...verification, at: clock.now() };
        if (verification.fault) await this.remember(verification.fault);
        return verification;
      } finally {
        this.report(undefined);
      }
    });
  }

  remember(fault: ChainFault): Promise<void> {
    return this.services.checkpoints.remember(fault);
  }

  /** The trail grows only while Reins is busy, so this is tried with checkpoints rather than on a timer. */
  async pruneIfDue({ now = false } = {}): Promise<void> {
    const { db, trail, checkpoints, thread, clock, settings, isPaused, alert, onChange } = this.services;
    const { retentionDays, retentionMiB } = settings();
    if ((!retentionDays && !retentionMiB) || (!now && clock.elapsed() - this.prunedAt < HOUR)) return;
    this.prunedAt = clock.elapsed();
    const keep = {
      since: retentionDays ? new Date(clock.now() - retentionDays * DAY).toISOString() : '',
      bytes: (retentionMiB ?? Infinity) * MiB,
    };
    try {
      await this.alone(async (trust) => {
        const cut = await thread.use((work) => work.findCut(trust, keep));
        if (cut) {
          const marker = checkpoints.signer.signHead('pruned', cut);
          trail.change(
            {
              type: 'audit.pruned',
              summary: `Records up to ${cut.seq} were pruned.`,
              before: cut.at,
              // The record of a pause that still lasts may be among those that go.
              after: { ...marker, paused: isPaused() },
            },
            () => {
              prunedMarker(db).set(marker);
              new SessionStore(db).pruneEndedBefore(Date.parse(cut.at));
            },
          );
        }
        await thread.use((work) => work.deleteThrough(prunedMarker(db).get()?.seq ?? 0));
      });
      alert('retention', undefined);
      onChange();
    } catch (error) {
      alert('retention', `Old records could not be pruned. ${messageOf(error)}`);
    }
  }

  /** Runs `work` on a freshly signed chain, when nothing else here is walking or pruning it. */
  alone<T>(work: (trust: Trust) => Promise<T>): Promise<T> {
    const { checkpoints, keys } = this.services;
    const result = this.queue.then(async () => {
      await checkpoints.take();
      try {
        return await work({ publicKey: checkpoints.signer.publicKey, anchor: await readAnchor(keys) });
      } catch (error) {
        const fault = faultBehind(error);
        if (fault) await this.remember(fault);
        throw error;
      }
    });
    this.queue = result.catch(() => {});
    return result;
  }

  private report(progress: number | undefined): void {
    this.progress = progress;
    this.services.onChange();
  }
}
