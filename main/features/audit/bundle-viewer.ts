import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { OpenBundle } from '../../../shared/console/traces';
import { ReinsError } from '../../../shared/errors';
import type { Thread } from '../../base/threads';
import type { AuditWork } from '../../storage/audit-worker';
import { TrailReader } from '../../storage/chain/trail-reader';

/** A bundle, open for reading. It is unpacked apart from this Reins' own trail, and removed again on closing. */
export class BundleViewer {
  private current?: { folder: string; reader: TrailReader };

  constructor(private readonly newThread: (folder: string) => Thread<AuditWork>) {}

  get reader(): TrailReader {
    if (!this.current) throw new ReinsError('NOT_FOUND', 'No bundle is open.');
    return this.current.reader;
  }

  async open(file: string): Promise<OpenBundle> {
    await this.close();
    const folder = await mkdtemp(join(tmpdir(), 'reins-bundle-'));
    const reader = new TrailReader(this.newThread(folder));
    this.current = { folder, reader };
    try {
      return { file, verification: await reader.thread.use((work) => work.unpack(file)) };
    } catch (error) {
      await this.close();
      throw error;
    }
  }

  async close(): Promise<void> {
    const { current } = this;
    this.current = undefined;
    await current?.reader.thread.close();
    if (current) await rm(current.folder, { recursive: true, force: true });
  }
}
