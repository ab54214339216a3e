import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Clock } from '../../../shared/clock';
import type { ExportChoice, ExportJob } from '../../../shared/console/traces';
import { ReinsError, toReinsError } from '../../../shared/errors';
import type { Person } from '../../../shared/trace';
import { exportName } from '../../../shared/trace-filter';
import { randomId, randomToken } from '../../base/digest';
import type { Thread } from '../../base/threads';
import type { Trail } from '../../core/trail/trail';
import type { AuditWork } from '../../storage/audit-worker';
import { draftOf } from '../../storage/export/output';
import type { Keys } from '../../storage/keys';
import type { Host } from '../host';
import type { Evidence } from './evidence';
import { exportEvent } from './export-event';

interface Services {
  host: Host;
  dataFolder: string;
  trail: Trail;
  keys: Keys;
  evidence: Evidence;
  clock: Clock;
  newThread: () => Thread<AuditWork>;
  onChange: () => void;
}

/** The one export that the console has under way, or last finished. */
export class Exports {
  job?: ExportJob;
  private thread?: Thread<AuditWork>;
  private running?: Promise<void>;
  /** In a browser, the finished file waits here to be downloaded. */
  private readonly waiting: string;
  private name = '';

  constructor(private readonly services: Services) {
    this.waiting = join(services.dataFolder, 'export');
  }

  async start(choice: ExportChoice, by: Person): Promise<string | null> {
    const { host, trail, clock } = this.services;
    const createdAt = new Date(clock.now()).toISOString();
    const name = exportName(choice.format, createdAt);
    const file = host.pickFile ? await host.pickFile({ saveAs: name }) : this.waiting;
    if (file === null) return null;
    if (this.job?.state === 'running')
      throw new ReinsError('OVERLOADED', 'An export is already running. Wait for it, or cancel it.');
    trail.change(exportEvent(choice, by));
    this.name = name;
    const job: ExportJob = { ...choice, id: randomId(), state: 'running', progress: 0 };
    this.update(job);
    this.running = this.run(job, file, createdAt);
    return job.id;
  }

  async cancel(): Promise<void> {
    await this.thread?.close();
    await this.running;
  }

  /** The file behind a download link, once. */
  collect(url: string): { file: string; name: string } | undefined {
    if (!this.job || this.job.downloadUrl !== url) return undefined;
    this.update({ ...this.job, downloadUrl: undefined });
    return { file: this.waiting, name: this.name };
  }

  async close(): Promise<void> {
    await this.cancel();
    if (this.job) rmSync(this.waiting, { force: true });
  }

  private async run(job: ExportJob, file: string, createdAt: string): Promise<void> {
    const { evidence, keys, newThread } = this.services;
    const thread = (this.thread = newThread());
    thread.onProgress = (progress) => this.update({ ...job, progress });
    try {
      const { traces, fault } = await evidence.alone(({ anchor }) =>
        thread.use((work) =>
          work.export({ ...job, file, createdAt, signing: { seed: keys.derive('checkpoint'), anchor } }),
        ),
      );
      if (fault) await evidence.remember(fault);
      const place = file === this.waiting ? { downloadUrl: `/download/${randomToken('reins_')}` } : { file };
      this.update({ ...job, state: 'done', progress: 1, traces, ...place });
    } catch (cause) {
      const { code, message } = toReinsError(cause);
      rmSync(draftOf(file), { force: true });
      this.update({
        ...job,
        ...(code === 'CANCELLED' ? { state: 'cancelled' } : { state: 'failed', error: message }),
      });
    } finally {
      await thread.close();
    }
  }

  private update(job: ExportJob): void {
    this.job = job;
    this.services.onChange();
  }
}
